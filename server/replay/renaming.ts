/** Gives a clip's sessions, players, servers and maps other ids: to hide who they are, or to keep them apart. */
import { eventSchemas } from '@/lib/model/event-schemas';
import type { Finding } from '@/lib/model/finding';
import {
  kindOfStream,
  mapStream,
  ownerOfStream,
  type StreamKey,
  serverStream,
  sessionStream,
} from '@/lib/model/stream';
import { StreamRows } from '@/lib/wire/batch';
import { exactJson } from '@/lib/wire/exact-json';
import type { Clip } from './clip-file';

type Fields = Record<string, unknown>;
type IdKind = 'session' | 'player' | 'server' | 'map';

interface Renaming {
  id(kind: IdKind, id: string): string;
  /** Runs on each event and finding, after its ids are changed. */
  clean?(fields: Fields): Fields;
}

const ID_FIELDS: Record<string, IdKind> = {
  session: 'session',
  target: 'session',
  player: 'player',
  accused: 'player',
  server: 'server',
  map: 'map',
};
const STREAMS = { session: sessionStream, server: serverStream, map: mapStream };

function sessionsIn(streams: StreamRows): string[] {
  return [...streams.keys()].filter((stream) => kindOfStream(stream) === 'session').map(ownerOfStream);
}

function eventsIn(streams: StreamRows): Fields[] {
  return [...streams.values()].flatMap((rows) => [...rows.texts.keys()].map((at) => rows.json(at) as Fields));
}

/** An `aoi` event may name these beside sessions. */
function objectsIn(streams: StreamRows): Set<unknown> {
  return new Set(eventsIn(streams).flatMap(({ type, id }) => (type === 'object' ? [id] : [])));
}

export function renameClip(clip: Clip, renaming: Renaming): Clip {
  const streams = new StreamRows().addBatch(clip.events);
  const objects = objectsIn(streams);
  function rename(original: object): Fields {
    const fields: Fields = { ...original };
    for (const [name, kind] of Object.entries(ID_FIELDS)) {
      if (typeof fields[name] === 'string') fields[name] = renaming.id(kind, fields[name]);
    }
    for (const name of fields.type === 'aoi' ? ['enter', 'exit'] : []) {
      const ids = fields[name] as string[] | undefined;
      if (ids) fields[name] = ids.map((id) => (objects.has(id) ? id : renaming.id('session', id)));
    }
    return renaming.clean?.(fields) ?? fields;
  }
  function renameStream(stream: StreamKey): StreamKey {
    const kind = kindOfStream(stream);
    return kind === undefined || kind === 'global' ? stream : STREAMS[kind](renaming.id(kind, ownerOfStream(stream)));
  }

  const renamed = new StreamRows();
  for (const [stream, rows] of streams) {
    for (const index of [...rows.texts.keys()]) {
      const text = exactJson(rename(rows.json(index) as object));
      if (text === '{}') rows.texts.delete(index);
      else rows.texts.set(index, text);
    }
    renamed.set(renameStream(stream), rows);
  }
  return {
    ...clip,
    session: renaming.id('session', clip.session),
    events: renamed.toBatch(),
    findings: clip.findings.map((finding) => rename(finding) as unknown as Finding),
    maps: clip.maps.map(({ map, pack }) => ({ map: renaming.id('map', map), pack })),
  };
}

/** The fields that the contract gives an event. Any other may hold anything, an address for one. */
function knownFields(type: unknown): Set<string> {
  type Schema = { shape?: object; options?: Schema[] };
  const schema = (eventSchemas as Record<string, unknown>)[String(type)] as Schema | undefined;
  const shapes = (schema?.options ?? [schema]).map((option) => option?.shape ?? {});
  return new Set(['data', ...shapes.flatMap(Object.keys)]);
}

/** Sessions and players are numbered. Wherever a name or id stands within a text, its number takes its place. */
export function withoutNames(clip: Clip): Clip {
  const aliases = { session: new Map<string, string>(), player: new Map<string, string>() };
  function id(kind: IdKind, original: string): string {
    if (kind === 'server' || kind === 'map') return original;
    if (!aliases[kind].has(original)) aliases[kind].set(original, `${kind}-${aliases[kind].size + 1}`);
    return aliases[kind].get(original) as string;
  }
  const streams = new StreamRows().addBatch(clip.events);
  const secrets = new Map([clip.session, ...sessionsIn(streams)].map((session) => [session, id('session', session)]));
  const objects = objectsIn(streams);
  for (const event of eventsIn(streams)) {
    const { type, player, name, target, enter, exit } = event;
    for (const other of [target, enter, exit].flat())
      if (typeof other === 'string' && !objects.has(other)) secrets.set(other, id('session', other));
    if (type !== 'join') continue;
    for (const secret of [player, name]) if (secret) secrets.set(String(secret), id('player', String(player)));
  }
  const alternatives = [...secrets.keys()]
    .sort((one, other) => other.length - one.length)
    .map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  // A short id such as "7" must not be taken out of "17 tiles".
  const pattern = new RegExp(`(?<![A-Za-z0-9])(?:${alternatives.join('|')})(?![A-Za-z0-9])`, 'g');
  const scrubText = (text: string): string => text.replace(pattern, (secret) => secrets.get(secret) ?? '');
  function scrub(value: unknown): unknown {
    if (typeof value === 'string') return scrubText(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(scrub);
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, scrub(inner)]));
  }

  let findingCount = 0;
  function clean(fields: Fields): Fields {
    if ('verdict' in fields && 'evidence' in fields && !('type' in fields)) {
      const { summary, evidence } = fields;
      const texts = scrub({ summary, evidence }) as Fields;
      return { ...fields, ...texts, id: `finding-${++findingCount}`, problem: '', name: null, network: null };
    }
    const known = knownFields(fields.type);
    const kept = Object.fromEntries(Object.entries(fields).filter(([name]) => known.has(name)));
    if (kept.type === 'join') Object.assign(kept, { name: undefined, network: undefined });
    if (kept.type === 'mark') kept.text = '(removed)';
    const texts = kept.type === 'object' ? ['data'] : ['data', 'reason', 'name', 'id', 'effect'];
    for (const name of texts) if (name in kept) kept[name] = scrub(kept[name]);
    return kept;
  }
  return renameClip(clip, { id, clean });
}
