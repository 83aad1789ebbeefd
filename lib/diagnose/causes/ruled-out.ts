/** The innocent explanations that several accusations have to answer. */
import type { RuledOut } from '../../model/finding';
import type { TimeRange } from '../../model/page';
import { lieWithin, type SessionFile } from '../judge/judgement';
import { hasTicksAt } from './server-stall';

export function notServerStall(file: SessionFile, range: TimeRange): RuledOut {
  const didStall = file.serverWindows.some(({ summary }) =>
    [...(summary.stalls ?? []), ...(summary.slow ?? [])].some((stall) => lieWithin(stall, range, 0)),
  );
  const isSteady = hasTicksAt(file, range.end) && !didStall;
  return {
    cause: 'server-stall',
    reason: isSteady
      ? 'The server ran smoothly throughout.'
      : 'This was timed in real seconds, so a frozen or slow server makes no difference.',
  };
}

export function notShared(cause: RuledOut['cause'], what: string, file: SessionFile): RuledOut {
  const { sharedPlayers } = file.thresholdsOn(null);
  return {
    cause,
    reason: `It would be the game's fault if most players of this server, map or build, and at least ${sharedPlayers}, ${what}. So far they do not.`,
  };
}
