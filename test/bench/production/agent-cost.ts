import { setImmediate as nextTurn } from 'node:timers/promises';
import { getHeapSpaceStatistics } from 'node:v8';

// As it is shipped: from source, each use of another module's constant would be a look-up.
const { createAgent } = await import(new URL('../../../dist/agent.js', import.meta.url).href);

const TICK_RATE = 20;
/** The agent's default flush interval, in frames. */
const FRAMES_PER_FLUSH = 20;
const CALLS_PER_ROUND = 200_000;
const ROUNDS = 7;

/** Players who walk straight and turn now and then, in steps of 1/1024 or in full doubles. */
function createCrowd(count, isFixedPoint) {
  const round = (value) => (isFixedPoint ? Math.round(value * 1024) / 1024 : value);
  const cols = Float64Array.from({ length: count }, (_, index) => round(100 + ((index * 7.31) % 800)));
  const rows = Float64Array.from({ length: count }, (_, index) => round(100 + ((index * 3.17) % 800)));
  const frames = Array.from({ length: FRAMES_PER_FLUSH }, () => ({ cols: cols.slice(), rows: rows.slice() }));
  let step = 0;
  function advance() {
    for (const frame of frames) {
      step++;
      for (let index = 0; index < count; index++) {
        const heading = index + 2.4 * Math.floor((step + index) / 30);
        frame.cols[index] = cols[index] += round(0.2 * Math.cos(heading));
        frame.rows[index] = rows[index] += round(0.2 * Math.sin(heading));
      }
    }
    return frames;
  }
  return { count, advance };
}

/** One object for all claims, so that the bytes counted are the agent's own. */
const claimDetails = { clientFrame: 0, rttMs: 0 };

/** Each call of the agent, and the same event as a host would write it without one. */
const CALLS = {
  pos: {
    record(agent, sessions, { cols, rows }, frame) {
      agent.tick(frame);
      for (let index = 0; index < sessions.length; index++) sessions[index].pos(cols[index], rows[index]);
    },
    stringify(sessions, { cols, rows }, frame, t) {
      let length = 0;
      for (let index = 0; index < sessions.length; index++) {
        const session = sessions[index].id;
        length += JSON.stringify({ type: 'pos', session, t, frame, col: cols[index], row: rows[index] }).length;
      }
      return length;
    },
  },
  claim: {
    record(agent, sessions, { cols, rows }, frame) {
      agent.tick(frame);
      for (let index = 0; index < sessions.length; index++) {
        claimDetails.clientFrame = frame - 2;
        claimDetails.rttMs = 40 + (index & 7);
        sessions[index].claim(cols[index], rows[index], claimDetails);
      }
    },
    stringify(sessions, { cols, rows }, frame, t) {
      let length = 0;
      for (let index = 0; index < sessions.length; index++) {
        length += JSON.stringify({
          type: 'claim',
          session: sessions[index].id,
          t,
          frame,
          col: cols[index],
          row: rows[index],
          clientFrame: frame - 2,
          rttMs: 40 + (index & 7),
        }).length;
      }
      return length;
    },
  },
  tick: {
    record(agent, sessions, _, frame) {
      for (let index = 0; index < sessions.length; index++) agent.tick(frame + index, (index & 31) / 4);
    },
    stringify(sessions, _, frame, t) {
      let length = 0;
      for (let index = 0; index < sessions.length; index++) {
        const event = { type: 'tick', server: 'bench', t, frame: frame + index, durationMs: (index & 31) / 4 };
        length += JSON.stringify(event).length;
      }
      return length;
    },
  },
};

function cpuNs() {
  const { user, system } = process.cpuUsage();
  return (user + system) * 1000;
}

function youngBytes() {
  return getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_used_size;
}

function median(values) {
  return values.toSorted((one, other) => one - other)[values.length >> 1];
}

async function measureCall(call, crowd) {
  const agent = createAgent({
    server: 'bench',
    tickRate: TICK_RATE,
    flushIntervalMs: 3_600_000,
    transport: async () => ({ status: 200, body: '{"accepted":0,"rejected":[]}' }),
  });
  const sessions = Array.from({ length: crowd.count }, (_, index) => agent.join({ player: `p${index}`, map: 'm' }));
  const flushes = Math.ceil(CALLS_PER_ROUND / (crowd.count * FRAMES_PER_FLUSH));
  const callCount = flushes * FRAMES_PER_FLUSH * crowd.count;
  const rounds = [];
  let frame = 0;
  // The two sides take turns, so that a busy machine slows both alike.
  for (let round = 0; round < ROUNDS; round++) {
    let agentNs = 0;
    let stringifyNs = 0;
    for (let flush = 0; flush < flushes; flush++) {
      const places = crowd.advance();
      const start = cpuNs();
      for (const place of places) {
        call.record(agent, sessions, place, ++frame);
        await null;
      }
      await agent.flush();
      const middle = cpuNs();
      for (const place of places) call.stringify(sessions, place, frame, Date.now());
      agentNs += middle - start;
      stringifyNs += cpuNs() - middle;
      await nextTurn();
    }
    rounds.push({ agentNs: agentNs / callCount, stringifyNs: stringifyNs / callCount });
  }

  const growths = [];
  for (const place of crowd.advance()) {
    const before = youngBytes();
    const idle = youngBytes();
    call.record(agent, sessions, place, ++frame);
    // Less what reading the heap's size itself takes. A collection in between gives a negative figure.
    const growth = youngBytes() - idle - (idle - before);
    if (growth >= 0) growths.push(growth / crowd.count);
    await null;
  }
  await agent.close();
  return {
    agentNs: median(rounds.map(({ agentNs }) => agentNs)),
    stringifyNs: median(rounds.map(({ stringifyNs }) => stringifyNs)),
    ratio: median(rounds.map(({ agentNs, stringifyNs }) => agentNs / stringifyNs)),
    bytesPerCall: median(growths),
  };
}

/**
 * The CPU time of one call, with its share of encoding and queueing, beside `JSON.stringify` of the same event,
 * and the heap that the call takes. Gives `{ name, agentNs, stringifyNs, ratio, bytesPerCall }` for each case.
 */
export async function measureAgentCost() {
  const cases = [
    ['pos, 1,000 players, fixed point', CALLS.pos, createCrowd(1000, true)],
    ['pos, 1,000 players, full doubles', CALLS.pos, createCrowd(1000, false)],
    ['pos, 10,000 players, fixed point', CALLS.pos, createCrowd(10_000, true)],
    ['claim with frame and RTT, 1,000 players', CALLS.claim, createCrowd(1000, true)],
    ['tick', CALLS.tick, createCrowd(1000, true)],
  ];
  const results = [];
  for (const [name, call, crowd] of cases) results.push({ name, ...(await measureCall(call, crowd)) });
  return results;
}
