/** What a Tiled object layer holds. */
import type { WorldBox } from '@/lib/geometry/projection';
import type { PlacedTile, Shape } from '@/lib/model/map-document';
import { boxOfPixels, shifted } from './plane';
import type { AnyContext, Sprite } from './sprite';

const POINT_RADIUS_PX = 4;

export function boxOfPlaced(placed: PlacedTile): WorldBox {
  const box = boxOfPixels(placed);
  const radius = Math.hypot(Math.max(-box.minX, box.maxX), Math.max(-box.minY, box.maxY));
  const turned = { minX: -radius, minY: -radius, maxX: radius, maxY: radius };
  return shifted(placed.degrees === 0 ? box : turned, placed.pivotX, placed.pivotY);
}

export function drawPlaced(context: AnyContext, placed: PlacedTile, sprite: Sprite, scale: number): void {
  context.save();
  context.translate(placed.pivotX, placed.pivotY);
  context.rotate((placed.degrees * Math.PI) / 180);
  context.drawImage(sprite.at(placed.width * scale), placed.x, placed.y, placed.width, placed.height);
  context.restore();
}

export function drawShape(context: AnyContext, { kind, name, points }: Shape, color: string, scale: number): void {
  if (points.length === 0) return;
  const [[x, y]] = points;
  context.save();
  context.fillStyle = color;
  context.lineJoin = 'round';
  if (kind === 'text') {
    context.font = '16px sans-serif';
    context.textBaseline = 'top';
    context.fillText(name, x, y);
  } else {
    context.beginPath();
    if (kind === 'point') context.arc(x, y, POINT_RADIUS_PX / scale, 0, 2 * Math.PI);
    else for (const point of points) context.lineTo(...point);
    if (kind === 'polygon') context.closePath();
    for (const [style, widthPx] of [['rgb(0 0 0 / 55%)', 3] as const, [color, 1.5] as const]) {
      context.strokeStyle = style;
      context.lineWidth = widthPx / scale;
      context.stroke();
    }
    if (kind === 'polygon') context.globalAlpha *= 0.2;
    if (kind !== 'line') context.fill();
  }
  context.restore();
}
