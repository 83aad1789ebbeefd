/** What a table's columns can mean. The dashboard uses this too. */

/** Each field of a table of positions, with the other headers that are taken for it. */
export const POSITION_FIELDS = {
  t: ['t_ms', 'time_ms', 'timestamp_ms', 'time', 'timestamp', 'server_time', 'datetime', 'ts', 'ms', '时间', '时间戳'],
  date: ['日期'],
  frame: ['server_frame', 'tick', '帧', '帧号'],
  seq: [],
  session: ['session_id'],
  player: ['player_id', 'user', 'user_id', 'uid', '玩家', '玩家id'],
  name: ['player_name'],
  server: ['server_id'],
  map: ['map_id'],
  instance: [],
  col: ['server_col', 'column'],
  row: ['server_row'],
  height: ['server_height'],
  x: ['world_x', 'server_x'],
  y: ['world_y', 'server_y'],
  index: ['tile_index', 'server_index'],
  clientCol: [],
  clientRow: [],
  clientHeight: [],
  clientX: [],
  clientY: [],
  clientIndex: [],
  clientFrame: [],
  clientT: ['client_time', 'client_t_ms', 'client_time_ms'],
  rttMs: ['rtt'],
  corrected: ['correction'],
  clientBuild: [],
  network: [],
} satisfies Record<string, string[]>;

/** The further fields of a table whose `type` column names an event for each row, by how a cell is read. */
export const EVENT_FIELDS = {
  text: ['id', 'kind', 'target', 'reason', 'build', 'text', 'accused', 'effect', 'ended', 'fence'],
  joinText: ['role', 'speedMetric', 'motion', 'aoiSpace'],
  number: [
    ...['speed', 'aoiRadius', 'durationMs', 'etaMs', 'tickRate', 'dropped', 'radius', 'halfWidth', 'halfHeight'],
    ...['cols', 'rows', 'tileWidth', 'tileHeight', 'minCol', 'minRow', 'indexWidth', 'direction', 'level', 'end'],
  ],
  flag: ['stopped', 'blocks', 'removed'],
  /** As JSON in one cell, or in two columns such as `toCol` and `toRow`. */
  pair: ['from', 'to', 'expected', 'requested'],
  list: ['path', 'enter', 'exit'],
};

export const EVENT_FIELD_NAMES = [
  ...Object.values(EVENT_FIELDS).flat(),
  ...EVENT_FIELDS.pair.flatMap((name) => [`${name}Col`, `${name}Row`]),
];

export const DATA_PREFIX = 'data.';

export const KNOWN_HEADERS = ['type', 'z', ...Object.entries(POSITION_FIELDS).flat(2)];
