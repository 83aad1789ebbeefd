import type { Outline, Subject } from '../model/replay';
import type { WindowPart } from './window';

export type Direction = 'next' | 'previous';

/** A frame is any moment at which either side's position was recorded. */
export type StopKind = 'frame' | 'correction';

/** Where a player gets its data. */
export interface ReplaySource {
  outline(subject: Subject, t: number | undefined, signal: AbortSignal): Promise<Outline>;
  window(subject: Subject, index: number, part: WindowPart, signal: AbortSignal): Promise<Uint8Array>;
  /** The time of the nearest such event after or before `t`; `null` when there is none. */
  stop(session: string, kind: StopKind, t: number, direction: Direction, signal: AbortSignal): Promise<number | null>;
}
