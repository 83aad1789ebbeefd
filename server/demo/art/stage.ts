import type { Color } from './color';
import { type Ball, type Face, Film, type Frame, type Paint, type Point, SHADOW_BLUR_PX, screenOf } from './film';
import type { Picture } from './picture';

const SHADOW_PER_HEIGHT = [0.3, -0.36];

function shadowOf([x, y, z]: Point): Point {
  return [x + z * SHADOW_PER_HEIGHT[0], y + z * SHADOW_PER_HEIGHT[1], 0];
}

/** A model made of flat faces and balls, which casts a soft shadow on the ground. */
export class Stage {
  castsShadows = true;
  private readonly faces: Face[] = [];
  private readonly balls: Ball[] = [];

  /** Models face larger rows, and are turned a quarter for each `direction`. */
  constructor(private readonly direction = 0) {}

  /** A flat convex polygon, seen from either side. */
  face(corners: Point[], paint: Paint): void {
    this.faces.push({ corners: corners.map((corner) => this.turned(corner)), paint });
  }

  ball(centre: Point, radius: number, color: Color, glows = false): void {
    this.balls.push({ centre: this.turned(centre), radius, color, glows });
  }

  /** The smallest frame that holds everything, shadows too. */
  frame(): Frame {
    const points = this.faces.flatMap(({ corners }) => corners);
    for (const { centre, radius } of this.balls) {
      for (const side of [-radius, radius]) {
        points.push([centre[0] + side, centre[1] - side, centre[2]], [centre[0], centre[1], centre[2] + side * 1.2]);
      }
    }
    const onScreen = [...points, ...(this.castsShadows ? points.map(shadowOf) : [])].map(screenOf);
    const margin = 2 * SHADOW_BLUR_PX + 1;
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
      const values = onScreen.map((point) => point[axis]);
      return [Math.floor(Math.min(...values)) - margin, Math.ceil(Math.max(...values)) + margin];
    });
    return { left, top, width: right - left, height: bottom - top };
  }

  render(frame = this.frame()): Picture {
    const film = new Film(frame);
    for (const face of this.faces) film.drawFace(face);
    for (const ball of this.balls) film.drawBall(ball);
    if (this.castsShadows) {
      for (const { corners } of this.faces) film.shade(corners.map(shadowOf));
      for (const { centre, radius, glows } of this.balls)
        if (!glows) film.shade(circleAt(shadowOf(centre), radius, 10));
    }
    return film.develop();
  }

  private turned(point: Point): Point {
    let [x, y] = point;
    for (let turn = 0; turn < this.direction; turn++) [x, y] = [-y, x];
    return [x, y, point[2]];
  }
}

export function circleAt([x, y, z]: Point, radius: number, sides: number): Point[] {
  return Array.from({ length: sides }, (_, side) => {
    const angle = (2 * Math.PI * (side + 0.5)) / sides;
    return [x + radius * Math.cos(angle), y + radius * Math.sin(angle), z];
  });
}
