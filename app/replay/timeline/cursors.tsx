import { type CSSProperties, type ReactNode, useCallback, useRef } from 'react';
import { clamp } from '@/lib/geometry/clamp';
import type { TimeRange } from '@/lib/model/page';
import { type ReplayProps, usePlayerPart, usePlayhead } from '../use-replay';
import styles from './timeline.module.css';

export function placeIn(range: TimeRange, part: TimeRange): CSSProperties {
  const percent = (t: number): number => clamp((100 * (t - range.start)) / (range.end - range.start), -1, 101);
  return { left: `${percent(part.start)}%`, width: `${percent(part.end) - percent(part.start)}%` };
}

/** The playhead and the loop, over a strip that spans `range`. */
export function Cursors({ replay, range, width }: ReplayProps & { range: TimeRange; width: number }): ReactNode {
  const loop = usePlayerPart(replay, 'loop');
  const playhead = useRef<HTMLDivElement>(null);
  usePlayhead(
    replay,
    useCallback(
      (t) => {
        const x = ((t - range.start) / (range.end - range.start)) * width;
        playhead.current?.style.setProperty('translate', `${clamp(x, -9, width + 9)}px`);
      },
      [range.start, range.end, width],
    ),
  );
  return (
    <>
      {loop && <div className={styles.loop} style={placeIn(range, loop)} />}
      <div ref={playhead} className={styles.playhead} />
    </>
  );
}
