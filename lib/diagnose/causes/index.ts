/** The order in which causes are tried. The first whose evidence is there wins. */
import type { DisputeJudge, Judgement, SessionFile } from '../judge/judgement';
import type { Dispute, Offence } from '../symptoms';
import { clientPause, clientStall } from './client-stall';
import { clockDrift, faintClockDrift } from './clock-drift';
import { clockHack } from './clock-hack';
import { coordinateBug, firmCoordinateBug, likelyCoordinateBug } from './coordinate-bugs';
import { effectInFlight } from './effect-in-flight';
import { frameOffset, frameOffsetAtSkill } from './frame-offset';
import { frameReset } from './frame-reset';
import { networkStall, unevenLatency } from './network-stall';
import { precisionDrift } from './precision-drift';
import { rootIgnored } from './root-ignored';
import { outlastsServerTrouble, serverHitch, slowServer } from './server-stall';
import { longStrides, persistentLead, speedHack } from './speed-hack';
import { blink, mismatchOfSpeeds, mismatchUnderEffect } from './speed-mismatch';
import { teleportHack } from './teleport-hack';
import { offMap, undecided, unmeasured } from './unknown';
import { wallBumps, wallHack } from './wall-hack';

/** These garble positions or frames, so that nothing else can be believed. */
const BEFORE_OFFENCES: DisputeJudge[] = [unmeasured, frameReset, firmCoordinateBug];

/** A hitch accounts for its aftermath, not for a client that runs ahead long after it. */
const leadBeyondHitch: DisputeJudge = (dispute, file) =>
  !dispute.stall && !dispute.inFlight && outlastsServerTrouble(dispute, file)
    ? (longStrides(dispute, file) ?? persistentLead(dispute, file))
    : undefined;

/** Events that account for a correction, then the exact signatures of bugs, and only then an accusation. */
const AFTER_OFFENCES: DisputeJudge[] = [
  leadBeyondHitch,
  serverHitch,
  slowServer,
  clientStall,
  networkStall,
  frameOffsetAtSkill,
  effectInFlight,
  wallBumps,
  longStrides,
  clockDrift,
  frameOffset,
  likelyCoordinateBug,
  precisionDrift,
  mismatchUnderEffect,
  clientPause,
  mismatchOfSpeeds,
  persistentLead,
  faintClockDrift,
  unevenLatency,
];

function firstOf(judges: DisputeJudge[], dispute: Dispute, file: SessionFile): Judgement | undefined {
  for (const judge of judges) {
    const judgement = judge(dispute, file);
    if (judgement) return judgement;
  }
  return undefined;
}

/** `offence` is the judgement of a broken rule that the dispute answers, which was measured with all lag allowed for. */
export function judgeDispute(dispute: Dispute, file: SessionFile, offence: Judgement | undefined): Judgement {
  return (
    firstOf(BEFORE_OFFENCES, dispute, file) ??
    offence ??
    firstOf(AFTER_OFFENCES, dispute, file) ??
    undecided(dispute, file)
  );
}

/** The stall or the late effect that these corrections followed. */
export function judgeLag(dispute: Dispute, file: SessionFile): Judgement {
  return (
    firstOf([serverHitch, slowServer, clientStall, networkStall, effectInFlight], dispute, file) ??
    undecided(dispute, file)
  );
}

/** Nothing, where the rest of the session clears it. */
export function judgeOffence(offence: Offence, file: SessionFile): Judgement | undefined {
  switch (offence.type) {
    case 'speed':
      return speedHack(offence, file);
    case 'clock':
      return clockHack(offence, file);
    case 'root':
      return rootIgnored(offence, file);
    case 'wall':
      return offence.mismatch ? coordinateBug(offence.mismatch, offence) : wallHack(offence, file);
    case 'jump':
      return offence.mismatch
        ? coordinateBug(offence.mismatch, offence)
        : (blink(offence, file) ?? teleportHack(offence, file));
    case 'off-map':
      return offence.mismatch ? coordinateBug(offence.mismatch, offence) : offMap(offence, file);
  }
}
