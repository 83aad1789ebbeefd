import { area, line, max, scaleLinear } from 'd3';
import type { ReactNode } from 'react';
import type { StorageStatus } from '@/lib/model/storage';
import { formatBytes, useSize } from '../ui';
import { TimeAxis, ValueAxis } from '../ui/chart';

type Sample = StorageStatus['history'][number];

const HEIGHT_PX = 200;
const MARGIN = { top: 8, right: 8, bottom: 20, left: 64 };
const MIN_SPAN_MS = 60_000;

export function UsageChart({ history }: { history: Sample[] }): ReactNode {
  const [ref, { width }] = useSize();
  const end = history[history.length - 1].at;
  const topBytes = max(history, ({ usedBytes }) => usedBytes) || 1;
  // Ticks are round in the unit that their labels use.
  const unitBytes = 1024 ** Math.floor(Math.log2(topBytes) / 10);
  const x = scaleLinear([Math.min(history[0].at, end - MIN_SPAN_MS), end], [MARGIN.left, width - MARGIN.right]);
  const y = scaleLinear([0, topBytes / unitBytes], [HEIGHT_PX - MARGIN.bottom, MARGIN.top]).nice(4);
  const xOf = ({ at }: Sample): number => x(at);
  const yOf = ({ usedBytes }: Sample): number => y(usedBytes / unitBytes);
  return (
    <svg ref={ref} width="100%" height={HEIGHT_PX} role="img" aria-label="Disk in use over time">
      {width > 0 && (
        <>
          <ValueAxis
            scale={y}
            left={MARGIN.left}
            right={width - MARGIN.right}
            format={(units) => formatBytes(units * unitBytes)}
          />
          <TimeAxis scale={x} y={HEIGHT_PX - MARGIN.bottom} />
          <path d={area(xOf, y(0), yOf)(history) ?? ''} fill="var(--accent)" opacity={0.14} />
          <path
            d={line(xOf, yOf)(history) ?? ''}
            fill="none"
            stroke="var(--accent)"
            strokeWidth={1.6}
            strokeLinecap="round"
          />
        </>
      )}
    </svg>
  );
}
