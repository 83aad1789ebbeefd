export const T0 = Date.UTC(2026, 0, 5);

export function joinOf(session, fields = {}) {
  return { type: 'join', session, player: `player-${session}`, server: 'eu-1', map: 'town', t: T0, ...fields };
}

/** Positions along `col`, at four tiles a second. */
export function walkOf(session, count, { start = T0, stepMs = 50, row = 10 } = {}) {
  return Array.from({ length: count }, (_, step) => {
    return { type: 'pos', session, t: start + step * stepMs, col: (step * stepMs) / 250, row };
  });
}
