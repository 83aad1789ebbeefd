import type { GameEvent } from '../model/events';
import { MAX_ID_LENGTH } from '../model/limits';
import { type RenameId, renameIds, renameStream } from '../model/rename-ids';
import type { StreamKey } from '../model/stream';
import { exactJson } from '../wire/exact-json';
import type { Rows } from '../wire/rows';
import { Digest } from './digest';

const TAG_LENGTH = 10;

/** The short name of a recording or of an id, from its digest. */
export function tagOf(digest: number): string {
  return digest.toString(16).padStart(TAG_LENGTH, '0').slice(-TAG_LENGTH);
}

/** An id that has grown past the limit is cut, and stays unlike any other. */
function fitted(id: string): string {
  if (id.length <= MAX_ID_LENGTH) return id;
  const kept = id.slice(0, MAX_ID_LENGTH - TAG_LENGTH).replace(/\p{Surrogate}$/u, '');
  return kept + tagOf(new Digest().addText(id).value);
}

/** Gives a file's sessions and servers the ids under which they are stored. */
export class Renaming {
  constructor(
    private readonly prefix = '',
    /** The recording's name, for a table that has no session ids of its own. */
    private readonly tag?: string,
    /** The file's sessions, which tell the sessions in an AOI list from its objects. */
    private readonly sessions: { has(id: string): boolean } = new Set(),
  ) {}

  get changesNothing(): boolean {
    return this.prefix === '' && this.tag === undefined;
  }

  session(id: string): string {
    return fitted(this.prefix + id + (this.tag === undefined ? '' : `-${this.tag}`));
  }

  private readonly id: RenameId = (kind, id) => {
    if (kind === 'session') return this.session(id);
    return kind === 'server' ? fitted(this.prefix + id) : id;
  };

  stream(stream: StreamKey): StreamKey {
    return renameStream(stream, this.id);
  }

  event<Event extends Partial<GameEvent>>(event: Event): Event {
    return renameIds(event, this.id, (id) => this.sessions.has(id));
  }

  /** Samples name their owner only by their stream, so just the other rows change. Encode them next. */
  rewrite(rows: Rows): void {
    for (const index of rows.texts.keys()) {
      const event = rows.event(index);
      if (event) rows.texts.set(index, exactJson(this.event(event)));
    }
  }
}
