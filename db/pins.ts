import type { TimeRange } from '@/lib/model/page';
import type { StreamKey } from '@/lib/model/stream';

export interface Pin extends TimeRange {
  stream: StreamKey;
}

/** Recorded data that retention must keep, because a case or a bookmark rests on it. */
export interface PinStore {
  /** Replaces what `holder`, such as `bookmark:12`, has pinned. An empty list releases it. */
  set(holder: string, pins: Pin[]): Promise<void>;
}
