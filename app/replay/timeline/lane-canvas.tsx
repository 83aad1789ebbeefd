import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { TimeRange } from '@/lib/model/page';
import type { LaneTile } from '@/lib/replay/lanes/tiles';
import { usePalette } from '../../ui';
import type { Landmarks, LaneFrame } from './draw-lane';

interface LaneCanvasProps {
  width: number;
  height: number;
  range: TimeRange;
  tiles: LaneTile[];
  landmarks: Landmarks;
  draw(frame: LaneFrame): void;
}

/** Draws at each render, which the playhead never causes. */
export function LaneCanvas({ width, height, range, tiles, landmarks, draw }: LaneCanvasProps): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const palette = usePalette();
  useLayoutEffect(() => {
    const context = canvas.current?.getContext('2d');
    if (!context || width === 0) return;
    const ratio = window.devicePixelRatio;
    Object.assign(context.canvas, { width: Math.round(width * ratio), height: Math.round(height * ratio) });
    context.scale(ratio, ratio);
    Object.assign(context, { font: `11px ${palette.font}`, textBaseline: 'middle' });
    const x = (t: number): number => ((t - range.start) / (range.end - range.start)) * width;
    draw({ ...landmarks, context, palette, width, height, range, x, tiles });
  });
  return <canvas ref={canvas} style={{ display: 'block', width, height }} />;
}
