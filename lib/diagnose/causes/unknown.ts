/** The evidence does not decide. This says what was seen, and which fields would settle it. */
import { type DisputeJudge, type Judgement, mark, type OffenceJudge, type SessionFile } from '../judge/judgement';
import type { Dispute } from '../symptoms';
import { capitalised, counted, duration, effectName, tiles } from '../words';
import { limitTooLow } from './limit-too-low';
import { hasTicksAt } from './server-stall';

const MIN_COUNTED_CORRECTIONS = 4;
const MAX_NAMED_FIELDS = 3;

export function undecided(dispute: Dispute, file: SessionFile): Judgement {
  const { start, end, run, corrections, shape, largestTiles, skill } = dispute;
  const absent = [
    ...dispute.absent.filter((field) => corrections > 0 || field !== 'correction.from'),
    ...(hasTicksAt(file, start) ? [] : ['tick']),
  ];
  const missingFields = absent.length > 0 ? absent : ['effect'];
  const advice =
    absent.length > 0
      ? `It would help if the game reported ${absent.slice(0, MAX_NAMED_FIELDS).join(', ')}.`
      : 'No field is missing, so look for a rule here that the game does not report as an effect.';
  const by = largestTiles ? ` by up to ${tiles(largestTiles)}` : '';
  const seen =
    corrections === 0
      ? `Client and server differed${by} for ${duration(run.end - run.start)}, and nothing corrected it`
      : shape?.isStuck
        ? `Pulled back to one spot again and again${by}, and never let go`
        : `Pulled back${by}`;
  return {
    cause: 'unknown',
    origin: shape?.isStuck && corrections > 0 ? 'held at one spot' : undefined,
    summary: `${seen}, with no sign of a stall, a broken rule or a known bug. ${advice}`,
    strength: 0.1,
    facts: { largestCorrectionTiles: largestTiles, skill: skill?.name },
    marks: [
      ...(skill ? [mark(skill.t, skill.t, capitalised(effectName(skill)))] : []),
      mark(start, end, 'Unexplained'),
    ],
    missingFields,
    isWeak: true,
    ifShared:
      (shape?.aheadShare ?? 0) > 0.5 && dispute.limit
        ? [
            {
              traits: ['limit'],
              isCounted: run.count >= MIN_COUNTED_CORRECTIONS && !shape?.isStuck,
              revise: (who) => limitTooLow(`Ran ahead of the server${by}.`, who),
            },
          ]
        : [],
  };
}

export const unmeasured: DisputeJudge = ({ isUnmeasured, start, end }) =>
  isUnmeasured
    ? {
        cause: 'unknown',
        origin: 'a fault in Isotrace',
        summary: 'Pulled back in a minute that Isotrace failed to measure. Its log has the error.',
        strength: 0.1,
        facts: {},
        marks: [mark(start, end, 'Not measured')],
      }
    : undefined;

/** One impossible position is as likely a glitch as a cheat, so it accuses nobody. */
export const offMap: OffenceJudge<'off-map'> = ({ start, end, position, samples, isAccepted }) => ({
  cause: 'unknown',
  origin: 'positions off the map',
  summary: `The ${isAccepted ? 'server had the player' : 'client claimed to be'} at ${position}, which is not on the map (${counted(samples, 'position')}).`,
  strength: 0.2,
  facts: { position, positions: samples },
  marks: [mark(start, end, 'Off the map')],
  missingFields: ['claim.expected'],
});
