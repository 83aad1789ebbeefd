import { ONE } from '../geometry';
import type { Mover } from './mover';

export interface FrameLogRow {
  frame: number;
  col: number;
  row: number;
  hp: number;
  cooldown: number;
  state: string;
}

/** Both on the client's frame numbers. The client's has each frame as it was first shown, before any replay. */
export interface FrameLogs {
  session: string;
  client: FrameLogRow[];
  /** A server that does not re-simulate knows only the frames of claims. */
  server: FrameLogRow[];
}

export function logFrame(log: FrameLogRow[] | undefined, mover: Mover): void {
  if (!log) return;
  if (log.at(-1)?.frame === mover.frame) log.pop();
  log.push({ frame: mover.frame, col: mover.col / ONE, row: mover.row / ONE, ...mover.data() });
}

export function csvFromFrameLog(log: readonly FrameLogRow[]): string {
  const lines = log.map(({ frame, col, row, hp, cooldown, state }) => [frame, col, row, hp, cooldown, state].join(','));
  return `frame,col,row,hp,cooldown,state\n${lines.join('\n')}\n`;
}
