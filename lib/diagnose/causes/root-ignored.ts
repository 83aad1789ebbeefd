/**
 * The player walked on while rooted, after the client must have known.
 *
 * It knew once it acknowledged the root, or obeyed a correction that was sent after it, or the grace had run out
 * while its claims kept coming. Short roots give none of these, so it takes several, each walked through to its end.
 * It takes two where the client strayed further than corrections can have moved it, or set off again after each.
 */
import { mark, type OffenceJudge, strengthOf } from '../judge/judgement';
import { duration, tiles } from '../words';
import { sharedFault } from './limit-too-low';
import { notShared } from './ruled-out';

const ROOTS_NEEDED = { ack: 1, correction: 1, time: 1, stray: 2, tether: 2, none: 3 };
const UNPROVEN_SPAN_MS = 300_000;

export const rootIgnored: OffenceJudge<'root'> = ({ start, end, root, tiles: walked, proof, rttMs, map }, file) => {
  const others = file.windows
    .flatMap(({ summary }) => summary.offences ?? [])
    .flatMap((other) => (other.type === 'root' && Math.abs(other.start - start) <= UNPROVEN_SPAN_MS ? other : []));
  const roots = new Set(others.map((other) => other.start)).size;
  const isProvenElsewhere = others.some((other) => ROOTS_NEEDED[other.proof] === 1);
  if (roots < Math.min(ROOTS_NEEDED[proof], isProvenElsewhere ? 2 : Infinity)) return undefined;
  const knew = {
    ack: `it confirmed the root after ${duration(root.ackMs ?? 0)}`,
    correction: 'it obeyed a pull-back that was sent after the root',
    time: `it stayed in touch with the server for ${duration(end - start)} after the root`,
    stray: `it confirmed the root after ${duration(root.ackMs ?? 0)}, and in ${roots} roots moved further than any pull-back explains`,
    tether: `in ${roots} roots it followed each pull-back, and set off again`,
    none: `it walked through ${roots} roots to their end`,
  }[proof];
  const what = `Walked ${tiles(walked)} while rooted.`;
  return {
    cause: 'root-ignored',
    summary: `${what} The client knew: ${knew}.`,
    strength: Math.min(proof === 'ack' ? 0.99 : 0.8, strengthOf(walked * roots, file.thresholdsOn(map).rootTiles)),
    facts: { walkedTiles: walked, ackMs: root.ackMs, rttMs, limitTilesPerSecond: 0 },
    marks: [mark(start, end, 'Moving while rooted')],
    ruledOut: [
      {
        cause: 'effect-in-flight',
        reason: `Only the steps after the player's game knew of the root are counted: ${knew}.`,
      },
      {
        cause: 'network-stall',
        reason: 'Steps taken while the connection was stalled are not counted.',
      },
      notShared('speed-mismatch', 'walked through roots', file),
    ],
    ifShared: [{ traits: ['ignored:root'], revise: (who) => sharedFault(what, who, 'root') }],
  };
};
