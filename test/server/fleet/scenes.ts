import { SPEED, scripted } from '../../diagnose/support/script';
import { T0 } from '../../support/walks';

export function serverStart(server, t = T0) {
  return { type: 'server', server, t, tickRate: 10, build: '1.0' };
}

/** Twenty seconds at one and a half times the limit, corrected every second. */
export function speeder(session, join) {
  const along = (speed) => (ms) => [100 + (speed * ms) / 1000, 40];
  const client = (ms) => [along(SPEED)(ms)[0] + (0.5 * SPEED * (((ms - 1) % 1000) + 1)) / 1000, 40];
  return scripted({ session, join, client, isCorrected: (ms) => ms > 0 && ms % 1000 === 0 });
}

export function shifted(events, byMs) {
  return events.map((event) => ({ ...event, t: event.t + byMs }));
}
