import {
  type SymbolType,
  symbol,
  symbolCircle,
  symbolCross,
  symbolDiamond2,
  symbolSquare,
  symbolStar,
  symbolTriangle,
  symbolWye,
} from 'd3';
import type { ReactNode } from 'react';
import type { Verdict } from '@/lib/model/finding';

/** The verdicts `client` and `server` look like the sides that they are named for. */
export type MarkKind = Verdict | 'correction' | 'pending';

const SHAPES: Record<MarkKind, SymbolType> = {
  client: symbolCircle,
  server: symbolSquare,
  correction: symbolDiamond2,
  network: symbolTriangle,
  bug: symbolCross,
  cheat: symbolStar,
  unknown: symbolWye,
  pending: symbolCircle,
};

/** For CSS and SVG. Canvas code takes the same colours from `readPalette`. */
export function markColour(kind: MarkKind): string {
  return kind === 'correction' ? 'var(--correction)' : `var(--verdict-${kind})`;
}

/** The shape as SVG path data about the origin, which `new Path2D(…)` also takes. */
export function markPath(kind: MarkKind, radiusPx: number): string {
  const areaFactor = kind === 'correction' ? 4 : ['client', 'server', 'pending'].includes(kind) ? Math.PI : 2.3;
  return symbol(SHAPES[kind], areaFactor * radiusPx ** 2)() ?? '';
}

export function Mark({ kind }: { kind: MarkKind }): ReactNode {
  return (
    <svg width={12} height={12} viewBox="-6 -6 12 12" aria-hidden="true" style={{ flex: 'none' }}>
      <path
        d={markPath(kind, 4.2)}
        fill={markColour(kind)}
        stroke={kind === 'pending' ? 'var(--text-muted)' : undefined}
      />
    </svg>
  );
}
