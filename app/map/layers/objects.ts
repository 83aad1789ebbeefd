import type { Actor, MapFrame, MapLayer } from '../layer';

/** How far outside the canvas an actor's feet may be while some of it still shows. */
const ACTOR_REACH_PX = 160;

/** The map's objects at the frame's time, with the caller's actors among them, back to front. */
export function objectsLayer(actorsOf: (frame: MapFrame) => readonly Actor[] = () => []): MapLayer {
  return {
    draw(frame) {
      const { viewport } = frame;
      const actors = actorsOf(frame).filter(({ col, row }) => viewport.isVisible(col, row, ACTOR_REACH_PX));
      for (const actor of actors.sort((one, other) => one.col + one.row - other.col - other.row)) {
        actor.draw(frame, viewport.x(actor.col, actor.row), viewport.y(actor.col, actor.row));
      }
    },
  };
}
