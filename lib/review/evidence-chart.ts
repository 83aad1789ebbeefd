/** The one chart that best shows each kind of cheat. */
import type { Cause } from '../model/finding';
import type { EvidenceChart } from '../model/moment';
import type { TimeRange } from '../model/page';
import { lastAtOrBefore } from '../track/search';
import type { Pace } from './pace';
import type { IsBlocked } from './reach';

export interface ChartInput {
  pace: Pace;
  range: TimeRange;
  cause: Cause | undefined;
  /** What the others manage, for a game that declares no limit. */
  usualSpeed: number | undefined;
  tickRate: number | undefined;
  isBlocked: IsBlocked;
}

const POINTS = 240;
const AVERAGE_MS = 1000;
const PROBES_PER_STEP = 8;

function timesOf({ start, end }: TimeRange): number[] {
  return Array.from({ length: POINTS + 1 }, (_, step) => start + ((end - start) * step) / POINTS);
}

function speedChart({ pace, range, usualSpeed }: ChartInput): EvidenceChart {
  const { strides, rules, hasLimit } = pace;
  const times = Float64Array.from(strides, ({ t }) => t);
  const totalAt = (t: number): { leg: number; travelled: number } | undefined => {
    const at = lastAtOrBefore(times, t);
    const [from, to] = [strides[at], strides[at + 1]];
    if (!from || to?.leg !== from.leg) return undefined;
    return {
      leg: from.leg,
      travelled: from.travelled + ((to.travelled - from.travelled) * (t - from.t)) / (to.t - from.t),
    };
  };
  const points = timesOf(range).map((t) => {
    const [before, after] = [totalAt(t - AVERAGE_MS / 2), totalAt(t + AVERAGE_MS / 2)];
    const player =
      before && after?.leg === before.leg ? ((after.travelled - before.travelled) * 1000) / AVERAGE_MS : null;
    const honest = (hasLimit ? rules.limitAt(t) : usualSpeed) ?? Infinity;
    return { t, player, honest: honest === Infinity ? null : honest };
  });
  return {
    title: 'Speed',
    unit: `${pace.unit} a second`,
    honestLabel: hasLimit ? 'What the rules allow' : "Others' usual best",
    caption:
      'Lag shows as a dip and then a spike that makes up for it. A cheat goes above the line with no dip before.',
    points,
  };
}

function clockChart({ pace: { track }, range, tickRate }: ChartInput): EvidenceChart | undefined {
  const leads = timesOf(range).map((t) => {
    const claim = track.claimAt(t);
    const clientMs = claim?.clientT ?? ((claim?.clientFrame ?? NaN) * 1000) / (tickRate ?? NaN);
    return { t, leadMs: clientMs - (claim?.t ?? NaN) };
  });
  const first = leads.find(({ leadMs }) => Number.isFinite(leadMs));
  if (!first) return undefined;
  return {
    title: "Time gained by the player's game",
    unit: 'seconds',
    honestLabel: 'An honest clock',
    caption: 'An honest clock stays level, and lag only makes it dip. One that keeps climbing is being sped up.',
    points: leads.map(({ t, leadMs }) => ({
      t,
      player: Number.isFinite(leadMs) ? (leadMs - first.leadMs) / 1000 : null,
      honest: 0,
    })),
  };
}

function wallChart({ pace, range, isBlocked }: ChartInput): EvidenceChart | undefined {
  const strides = pace.strides.filter(({ t }) => t >= range.start && t <= range.end);
  let inside = 0;
  const totals = strides.map((to, at) => {
    const from = strides[at - 1] ?? to;
    for (let probe = 1; probe <= PROBES_PER_STEP; probe++) {
      const share = probe / PROBES_PER_STEP;
      const [col, row] = [from.col + (to.col - from.col) * share, from.row + (to.row - from.row) * share];
      if (isBlocked(Math.round(col), Math.round(row))) inside += (to.travelled - from.travelled) / PROBES_PER_STEP;
    }
    return inside;
  });
  if (inside === 0) return undefined;
  const times = Float64Array.from(strides, ({ t }) => t);
  return {
    title: 'Distance moved inside solid things',
    unit: pace.unit,
    honestLabel: 'An honest player',
    caption: 'Cutting a corner adds a sliver. Each clear rise is a walk into a wall or a building.',
    points: timesOf(range).map((t) => ({ t, player: totals[lastAtOrBefore(times, t)] ?? null, honest: 0 })),
  };
}

export function evidenceChart(input: ChartInput): EvidenceChart | null {
  const special =
    input.cause === 'clock-hack' ? clockChart(input) : input.cause === 'wall-hack' ? wallChart(input) : undefined;
  const chart = special ?? speedChart(input);
  return chart.points.some(({ player }) => player !== null) ? chart : null;
}
