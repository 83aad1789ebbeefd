import { DEFAULT_THRESHOLDS } from '@/lib/diagnose/config';
import { measureSession } from '@/lib/diagnose/measure/session-window';
import { contextOf, minuteOf, rowsOfMinute } from '@/lib/diagnose/windows';
import { groundFromEvents } from '@/lib/map/ground';
import { appendEvent } from '@/lib/wire/event-rows';
import { Rows } from '@/lib/wire/rows';
import { ARENA_START, playArena } from '../../diagnose/support/arena';

const ROUNDS = 600;

async function cpuMicroseconds(rounds, work) {
  for (let round = 0; round < rounds; round++) await work();
  const before = process.cpuUsage();
  for (let round = 0; round < rounds; round++) await work();
  return process.cpuUsage(before).user / rounds;
}

/** Stage one on a quiet minute at 20 Hz with claims at 5 Hz, context included, against parsing the minute's JSON. */
export async function reportCost() {
  const all = playArena({ claimMs: 200, durationMs: 180_000 });
  const minute = minuteOf(ARENA_START) + 1;
  const { start, end } = contextOf(minute);
  const events = all.filter(({ session, t }) => session && t >= start && t <= end);
  const rows = new Rows();
  for (const event of events) appendEvent(rows, event);
  const { from, to } = rowsOfMinute(rows, minute);
  const ground = groundFromEvents(all, { map: 'arena' });
  const input = { session: 'a1', join: all.find(({ type }) => type === 'join'), minute, rows };
  const surroundings = {
    gaps: [],
    tickRate: 20,
    thresholdsOn: () => DEFAULT_THRESHOLDS,
    groundOf: async () => ground,
    audits: [],
  };

  const lines = events.slice(from, to).map((event) => JSON.stringify(event));
  const measuring = await cpuMicroseconds(ROUNDS, () => measureSession(input, surroundings));
  const parsing = await cpuMicroseconds(ROUNDS / 10, () => lines.map((line) => JSON.parse(line)));
  const { summary } = await measureSession(input, surroundings);
  console.log(
    `Stage one: ${(measuring / (to - from)).toFixed(2)} µs a sample, ${(measuring / parsing).toFixed(2)} of JSON.parse; a quiet minute's summary is ${JSON.stringify(summary).length} bytes`,
  );
}
