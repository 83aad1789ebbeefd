import { kindOfStream, mapStream, ownerOfStream, type StreamKey, serverStream, sessionStream } from './stream';

export type IdKind = 'session' | 'player' | 'server' | 'map';
export type RenameId = (kind: IdKind, id: string) => string;

const ID_FIELDS = Object.entries<IdKind>({
  session: 'session',
  player: 'player',
  accused: 'player',
  server: 'server',
  map: 'map',
});
const STREAMS = { session: sessionStream, server: serverStream, map: mapStream };

/** A copy of an event or a finding, with other ids. `isSession` tells the sessions in an AOI list from its objects. */
export function renameIds<Item extends object>(item: Item, rename: RenameId, isSession: (id: string) => boolean): Item {
  const fields = { ...item } as Record<string, unknown>;
  for (const [name, kind] of ID_FIELDS) {
    if (typeof fields[name] === 'string') fields[name] = rename(kind, fields[name]);
  }
  if (fields.type === 'seen') fields.target = rename('session', fields.target as string);
  for (const name of fields.type === 'aoi' ? ['enter', 'exit'] : []) {
    const ids = fields[name] as string[] | undefined;
    if (ids) fields[name] = ids.map((id) => (isSession(id) ? rename('session', id) : id));
  }
  return fields as Item;
}

export function renameStream(stream: StreamKey, rename: RenameId): StreamKey {
  const kind = kindOfStream(stream);
  return kind === undefined || kind === 'global' ? stream : STREAMS[kind](rename(kind, ownerOfStream(stream)));
}
