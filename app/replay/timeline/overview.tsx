import { type ReactNode, useSyncExternalStore } from 'react';
import type { TimeRange } from '@/lib/model/page';
import { useSize, useTimeFormat } from '../../ui';
import type { ReplayProps } from '../use-replay';
import { Cursors, placeIn } from './cursors';
import type { Landmarks } from './draw-lane';
import { LaneCanvas } from './lane-canvas';
import styles from './timeline.module.css';
import { useScrubbing } from './use-scrubbing';

const HEIGHT_PX = 20;
const NO_TILES: never[] = [];

/** The whole recording, with its findings and the part that the lanes show. It needs no samples. */
export function TimelineOverview({
  replay,
  range,
  landmarks,
}: ReplayProps & { range: TimeRange; landmarks: Landmarks }): ReactNode {
  const [ref, { width }] = useSize();
  const time = useTimeFormat();
  const { readableScene } = replay;
  const bounds = { start: replay.bounds.start, end: Math.max(replay.bounds.end, range.end) };
  const second = useSyncExternalStore(
    readableScene.subscribe,
    () => Math.floor((readableScene.get().t - bounds.start) / 1000) || 0,
  );
  return (
    <div
      ref={ref}
      className={styles.overview}
      role="slider"
      tabIndex={0}
      aria-label="Playhead"
      aria-valuemin={0}
      aria-valuemax={Math.ceil((bounds.end - bounds.start) / 1000)}
      aria-valuenow={second}
      aria-valuetext={time.format(bounds.start + second * 1000, 'time')}
      {...useScrubbing(replay, bounds)}
    >
      <div className={styles.shown} style={placeIn(bounds, range)} />
      <LaneCanvas width={width} height={HEIGHT_PX} range={bounds} tiles={NO_TILES} landmarks={landmarks} />
      <Cursors replay={replay} range={bounds} width={width} />
    </div>
  );
}
