import { Player } from '@/lib/replay/player';
import { joinOf, T0 } from './walks';

const queryOf = (values) =>
  new URLSearchParams(
    Object.entries(values)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, String(value)]),
  );

/** A player on a collector's routes. `requests` lists the windows that it asked for. */
export function playerOn(collector, subject, options = {}) {
  const requests = [];
  async function get(route, query, signal) {
    const response = await collector.request(`/api/v1/replay/${route}?${queryOf(query)}`, { signal });
    if (!response.ok) throw new Error((await response.json()).error);
    return response;
  }
  const source = {
    outline: async (followed, t, signal) => (await get('outline', { ...followed, t }, signal)).json(),
    async window(followed, index, part, signal) {
      requests.push({ index, part, signal });
      return new Uint8Array(await (await get('window', { ...followed, index, part }, signal)).arrayBuffer());
    },
    stop: async (session, kind, t, direction, signal) =>
      (await (await get('stop', { session, kind, t, direction }, signal)).json()).t,
  };
  const player = new Player(source, subject, options);
  void player.refresh();
  return { player, requests, settled: () => untilLoaded(player) };
}

function untilLoaded(player) {
  return new Promise<void>((resolve) => {
    const check = () => {
      if (['opening', 'buffering'].includes(player.state.status)) return;
      stop();
      resolve();
    };
    const stop = player.onState(check);
    check();
  });
}

/** Where a runner is on each frame: round a circle, in fixed point, so that no two frames of a lap are alike. */
export function lapPosition(frame, { col = 50, row = 50, radius = 10, phase = 0 } = {}) {
  const angle = phase + (frame * 0.15) / radius;
  const fixed = (tiles) => Math.round(tiles * 1024) / 1024;
  return { col: fixed(col + radius * Math.cos(angle)), row: fixed(row + radius * Math.sin(angle)) };
}

/** A session at 20 frames a second, three tiles a second. From `aheadFrom` on, its client is one frame ahead. */
export function lapsOf(
  session,
  frameCount,
  { start = T0, join = {}, claims = true, aheadFrom = Infinity, ...circle } = {},
) {
  const events = [joinOf(session, { t: start, speed: 4, ...join })];
  for (let frame = 0; frame < frameCount; frame++) {
    const t = start + frame * 50;
    events.push({ type: 'pos', session, t, frame, ...lapPosition(frame, circle) });
    if (!claims) continue;
    const claimed = lapPosition(frame + Number(frame >= aheadFrom), circle);
    events.push({ type: 'claim', session, t, frame, clientFrame: frame, rttMs: 40, ...claimed });
  }
  return events;
}
