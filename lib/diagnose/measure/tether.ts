/**
 * Speed where the server refuses every step, and puts the player back on one spot. No step then follows another, but
 * each claim says how far the client got from there.
 *
 * An honest client walks for one gap between claims, and replays at most a round trip. A bug that holds it at a
 * constant distance keeps one direction too, so the player must be seen to steer.
 */
import { isWhole } from '../coordinates';
import { brief, median } from '../numbers';
import type { Excuses } from './excuses';
import type { Scene } from './scene';
import { rulesOfSpeed } from './speed';
import { type Correction, distance } from './track';
import { isInTurmoil } from './turmoil';

const MIN_TRIES = 6;
const MIN_LASTING_MS = 4000;
const MIN_RATIO = 1.15;
/** A reported round trip is an average. */
const RTT_MARGIN = 1.25;
const MIN_ALIKE_SHARE = 0.6;
/** Between two unit vectors, about 40 degrees. */
const MIN_TURN = 0.7;

/** The least speed over the limit that reaches those claims. */
export function tetheredRatio(scene: Scene, excuses: Excuses, run: readonly Correction[]): number | undefined {
  const { pulse, rules, frameMs = 0 } = scene;
  const [{ t: start, to: spot }, { t: end }] = [run[0], run[run.length - 1]];
  if (!pulse.isClaimed || run.length < MIN_TRIES || end - start < MIN_LASTING_MS) return undefined;
  const tries = run.flatMap(({ t, client, to }) => {
    const rttMs = scene.rttAt(t);
    if (!client || rttMs === undefined || isWhole(client) || distance(to, spot) > 0.01) return [];
    if (isInTurmoil(scene, t) || rulesOfSpeed(scene, t).length > 0 || excuses.isCarried(t, t)) return [];
    const [cols, rows, tiles] = [client.col - spot.col, client.row - spot.row, distance(client, spot)];
    const timeMs = pulse.usualMs + RTT_MARGIN * rttMs + frameMs;
    const ratio = (scene.length(cols, rows) * 1000) / timeMs / rules.lenientAt(t - timeMs, t);
    return { ratio, way: { col: cols / tiles, row: rows / tiles } };
  });
  const ratio = median(tries.map((one) => one.ratio));
  const alike = tries.filter((one) => Math.abs(one.ratio / ratio - 1) < 0.1);
  if (!(ratio > MIN_RATIO) || alike.length < Math.max(MIN_TRIES, MIN_ALIKE_SHARE * run.length)) return undefined;
  return alike.some(({ way }) => distance(way, alike[0].way) > MIN_TURN) ? brief(ratio) : undefined;
}
