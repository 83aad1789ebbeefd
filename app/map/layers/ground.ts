import { type GridBox, padBox } from '@/lib/geometry/box';
import type { MapFrame, MapLayer } from '../layer';
import { cornersOfBox } from '../viewport';

const PALETTES = {
  dark: { fill: '#1a2028', line: '#9fb4d0', edge: '#4a586b' },
  light: { fill: '#fbfcfd', line: '#3d5270', edge: '#9aa7b8' },
};
/** Lines closer than this have faded out. */
const FADED_SPACING_PX = 7;

/** The terrain, or a plain grid of tiles where none is imported. */
export const groundLayer: MapLayer = {
  draw(frame) {
    const { context, viewport, geometry, theme } = frame;
    const palette = PALETTES[theme.isDark ? 'dark' : 'light'];
    const box = overlap(padBox(viewport.visible, 1), geometry.bounds && padBox(geometry.bounds, 0.5));
    if (box.minCol >= box.maxCol || box.minRow >= box.maxRow) return;
    context.beginPath();
    viewport.tracePolygon(context, cornersOfBox(box));
    context.fillStyle = palette.fill;
    context.fill();
    context.strokeStyle = palette.edge;
    context.stroke();
    context.strokeStyle = palette.line;
    drawGridLines(frame, box);
  },
};

function overlap(box: GridBox, other: GridBox | null): GridBox {
  if (!other) return box;
  return {
    minCol: Math.max(box.minCol, other.minCol),
    minRow: Math.max(box.minRow, other.minRow),
    maxCol: Math.min(box.maxCol, other.maxCol),
    maxRow: Math.min(box.maxRow, other.maxRow),
  };
}

/** Lines at every tile, tenth tile, hundredth and so on: the two finest that are far enough apart to see. */
function drawGridLines({ context, viewport }: MapFrame, box: GridBox): void {
  const { tilePx } = viewport.camera;
  const finest = 10 ** Math.max(0, Math.ceil(Math.log10(FADED_SPACING_PX / tilePx)));
  for (const step of [finest, finest * 10]) {
    context.globalAlpha = 0.13 * Math.min(1, (step * tilePx - FADED_SPACING_PX) / 32);
    context.beginPath();
    for (const col of edgesWithin(box.minCol, box.maxCol, step)) {
      context.moveTo(viewport.x(col, box.minRow), viewport.y(col, box.minRow));
      context.lineTo(viewport.x(col, box.maxRow), viewport.y(col, box.maxRow));
    }
    for (const row of edgesWithin(box.minRow, box.maxRow, step)) {
      context.moveTo(viewport.x(box.minCol, row), viewport.y(box.minCol, row));
      context.lineTo(viewport.x(box.maxCol, row), viewport.y(box.maxCol, row));
    }
    context.stroke();
  }
}

/** Counted rather than stepped, because adding to a huge coordinate may not change it. */
function edgesWithin(min: number, max: number, step: number): number[] {
  const first = Math.ceil((min + 0.5) / step) * step - 0.5;
  const length = Math.min(4096, Math.floor((max - first) / step) + 1);
  return Array.from({ length }, (_, at) => first + at * step);
}
