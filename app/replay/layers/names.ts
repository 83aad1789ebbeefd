import type { Figure } from '@/lib/replay/scene';
import type { MapLayer } from '../../map/layer';
import type { Replay } from '../replay';
import { figureAt, figureHeightPx, focusFigure } from './figures';
import { drawLabel, LABEL_HEIGHT_PX, labelWidth, sceneLayer, screenOf } from './paint';

/** In a larger crowd only the followed player, their units and whoever is under the pointer are named. */
const MAX_NAMED = 30;
const MAX_NAME_LENGTH = 24;

function nameOf({ track: { label } }: Figure): string {
  const letters = [...label];
  return letters.length > MAX_NAME_LENGTH ? `${letters.slice(0, MAX_NAME_LENGTH - 1).join('')}…` : label;
}

/** Names that would overlap are left out, the less important first. */
export function namesLayer(replay: Replay): MapLayer {
  return sceneLayer(replay, undefined, (frame, scene, { layers }) => {
    const { viewport, theme } = frame;
    const { hover } = replay.map;
    const others = layers.includes('others') ? scene.others : [];
    const hovered = hover && others.length > 0 ? figureAt(scene, viewport, hover) : undefined;
    const followed = focusFigure(scene, 'server') ?? focusFigure(scene, 'client');
    const visible = others.filter(({ col, row }) => viewport.isVisible(col, row));
    const strangers = visible.length > MAX_NAMED ? [] : visible.filter(({ isOwn }) => !isOwn);
    const named = layers.includes('names') ? [followed, ...visible.filter(({ isOwn }) => isOwn), ...strangers] : [];

    const taken: { x: number; y: number; width: number }[] = [];
    for (const figure of [hovered, ...named]) {
      if (!figure) continue;
      const feet = screenOf(frame, figure);
      const text = nameOf(figure);
      const box = { x: feet.x, y: feet.y - figureHeightPx(viewport) - 13, width: labelWidth(frame, text) };
      const overlaps = (other: typeof box): boolean =>
        Math.abs(other.y - box.y) < LABEL_HEIGHT_PX && Math.abs(other.x - box.x) < (other.width + box.width) / 2;
      if (taken.some(overlaps)) continue;
      taken.push(box);
      const edge = figure === followed ? '--server' : figure === hovered ? '--accent' : undefined;
      drawLabel(frame, text, box, edge && theme.color(edge));
    }
  });
}
