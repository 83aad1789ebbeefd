/**
 * Corrections that a stall or a late effect sets off may feed each other for minutes: the client replays its moves from each, which
 * looks like a leap, a fast walk or a step into a wall, and draws the next. So while they go on without a break, and
 * nothing was wrong before, they keep its cause. A cheat gains little by it, since the server is undoing
 * its moves.
 */
import type { TimeRange } from '../../model/page';
import type { Dispute, Offence } from '../symptoms';

export interface Storm extends TimeRange {
  /** The first corrections of it. */
  onset: Dispute;
}

const UNREPORTED_RTT_MS = 1500;
const BREAK_MS = 2500;
const LONG_RTT_MS = 700;
const LONG_STALL_MS = 1000;
const LONGEST_AFTER_MS = { lateEffect: 30_000, shortStall: 5000, longStall: 90_000 };
const MIN_PLAIN_SPEEDING_MS = 5000;

/** For how long these corrections may keep others going. Those after an effect do so only behind a long round trip. */
function aftermathMs(dispute: Dispute, isAccusing: (dispute: Dispute) => boolean): number {
  const { stall, inFlight, rttMs = 0, end } = dispute;
  if (stall && (stall.isBurst || stall.lostMs))
    return LONGEST_AFTER_MS[stall.end - stall.start - stall.usualMs >= LONG_STALL_MS ? 'longStall' : 'shortStall'];
  const isSlow = inFlight && (rttMs || (inFlight.ackMs ?? end - inFlight.t)) >= LONG_RTT_MS;
  return isSlow && !isAccusing(dispute) ? LONGEST_AFTER_MS.lateEffect : 0;
}

/** `disputes` are in order of time. `isAccusing` tells those that show a cheat by what was done before them. */
export function stormsOf(disputes: readonly Dispute[], isAccusing: (dispute: Dispute) => boolean): Storm[] {
  const storms: Storm[] = [];
  let chain: { end: number; mayLastUntil: number; storm?: Storm; isCheats?: boolean } | undefined;
  for (const dispute of disputes) {
    const { start, end, stall, rttMs = UNREPORTED_RTT_MS } = dispute;
    if (!chain || Math.min(start, stall?.start ?? start) > chain.end) chain = { end, mayLastUntil: -Infinity };
    chain.end = end + rttMs + BREAK_MS;
    if (start > chain.mayLastUntil) chain.storm = undefined;
    const lastingMs = aftermathMs(dispute, isAccusing);
    if (lastingMs > 0 && !chain.isCheats) {
      chain.mayLastUntil = Math.max(chain.mayLastUntil, end + lastingMs);
      if (!chain.storm || (stall && !chain.storm.onset.stall)) {
        chain.storm = { start, end, onset: dispute };
        storms.push(chain.storm);
      }
    }
    if (chain.storm) chain.storm.end = Math.min(chain.end, chain.mayLastUntil);
    else chain.isCheats ||= isAccusing(dispute);
  }
  return storms;
}

/** Walls and roots have their own allowance for late effects, so there a storm must have begun with a stall. */
export function stormAt(storms: readonly Storm[], t: number, isOfSpeed: boolean): Storm | undefined {
  return storms.findLast(({ start, end, onset }) => start <= t && t <= end && (isOfSpeed || onset.stall));
}

/** No correction changes a clock, nor makes step after step too long by the client's own time. */
export function isStormsDoing(offence: Offence, storms: readonly Storm[]): boolean {
  if (offence.type === 'clock' || offence.type === 'off-map') return false;
  const isPlain = offence.type === 'speed' && offence.isClockTrue && !offence.isByCadence;
  if (isPlain && offence.end - offence.start >= MIN_PLAIN_SPEEDING_MS) return false;
  const t = offence.type === 'root' ? offence.end : offence.start;
  const storm = stormAt(storms, t, offence.type === 'speed');
  // A jump that drew the first correction cannot have come of one.
  return !!storm && (offence.type !== 'jump' || t > storm.start);
}
