/** The five coordinate bugs. `../coordinates.ts` holds the mappings, and the argument for them. */

import type { TimeRange } from '../../model/page';
import type { Mismatch } from '../coordinates';
import { type DisputeJudge, type Judgement, mark } from '../judge/judgement';
import { counted } from '../words';

export function coordinateBug({ cause, description, facts, matched }: Mismatch, { start, end }: TimeRange): Judgement {
  return {
    cause,
    summary: `Client and server read positions differently: ${description} (${counted(matched, 'position')} checked).`,
    strength: Math.min(0.99, 0.7 + 0.03 * matched),
    facts: { ...facts, matchedPositions: matched },
    marks: [mark(start, end, 'Coordinates differ')],
  };
}

export const firmCoordinateBug: DisputeJudge = (dispute) =>
  dispute.mismatch?.isFirm ? coordinateBug(dispute.mismatch, dispute) : undefined;

/** One that lies along the player's way, where lag and effects must be ruled out first. */
export const likelyCoordinateBug: DisputeJudge = (dispute) =>
  dispute.mismatch && coordinateBug(dispute.mismatch, dispute);
