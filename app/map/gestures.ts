import { type D3ZoomEvent, pointer, select, type ZoomTransform, zoom, zoomIdentity } from 'd3';
import type { MapView } from './map-view';

export const ZOOM_STEP = 1.5;
const PAN_STEP_PX = 64;
const CLICK_SLACK_PX = 4;
const PAN_KEYS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Mouse, touch and keyboard. Gives the function that removes them. */
export function attachGestures(view: MapView, canvas: HTMLCanvasElement): () => void {
  const placeOf = (event: Event): { x: number; y: number } => {
    const [x, y] = pointer(event, canvas);
    return { x, y };
  };
  // The camera is the truth, since it also follows and fits. Only each change of d3's transform is used.
  let last: ZoomTransform = zoomIdentity;
  const behaviour = zoom<HTMLCanvasElement, unknown>()
    .clickDistance(CLICK_SLACK_PX)
    .on('zoom', ({ transform }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
      const factor = transform.k / last.k;
      const [x, y] = [transform.x - last.x * factor, transform.y - last.y * factor];
      last = transform;
      if (factor !== 1) view.zoomBy(factor, { x: x / (1 - factor), y: y / (1 - factor) });
      else if (x !== 0 || y !== 0) view.panBy(-x, -y);
    })
    .on('end', () => {
      last = zoomIdentity;
      selection.property('__zoom', zoomIdentity);
    });
  const selection = select(canvas).call(behaviour).on('dblclick.zoom', null);
  selection
    .on('pointermove.map', (event) => view.pointAt(placeOf(event)))
    .on('pointerleave.map blur.map', () => view.pointAt(null))
    .on('click.map', (event) => view.pick(placeOf(event)))
    .on('keydown.map', (event: KeyboardEvent) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !obeyKey(view, event)) return;
      event.preventDefault();
      event.stopPropagation();
      view.pointAt({ x: canvas.clientWidth / 2, y: canvas.clientHeight / 2 });
    })
    // A click leaves the focus alone, so that the page's own arrow keys go on working. Tab reaches the map.
    .on('mousedown.map', (event: MouseEvent) => event.preventDefault(), { capture: true });
  return () => void selection.on('.zoom', null).on('.map', null);
}

function obeyKey(view: MapView, { key, shiftKey }: KeyboardEvent): boolean {
  const stepPx = shiftKey ? PAN_STEP_PX / 8 : PAN_STEP_PX;
  if (key in PAN_KEYS) view.panBy(PAN_KEYS[key][0] * stepPx, PAN_KEYS[key][1] * stepPx);
  else if (key === '+' || key === '=') view.zoomBy(ZOOM_STEP);
  else if (key === '-' || key === '_') view.zoomBy(1 / ZOOM_STEP);
  else if (key === '0') view.fit();
  else if (key === 'Enter') view.pick();
  else return false;
  return true;
}
