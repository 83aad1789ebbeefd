import type { TileSize } from '../../geometry/transforms';
import type { Cause } from '../../model/finding';
import type { FrameDiff } from './compare';

export interface DiffVerdict {
  cause: Cause;
  summary: string;
}

/** Why two logs differ; `undefined` when they do not. */
export function judgeDiff(diff: FrameDiff, _tileSize?: TileSize): DiffVerdict | undefined {
  const { differingRows } = diff;
  if (differingRows.length === 0) return undefined;
  const movesDiffer = differingRows.some((row) => diff.differs(row, 0) || diff.differs(row, 1));
  const fields = diff.differingColumns(differingRows[0]).join(', ');
  const summary = movesDiffer
    ? 'The positions differ in no way that Isotrace knows.'
    : `The positions agree, but the game's own values differ, beginning with ${fields}.`;
  return { cause: 'unknown', summary };
}
