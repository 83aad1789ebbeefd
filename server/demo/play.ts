/** Plays the demo game into a collector: some history as fast as it is taken, and from then on in real time. */
import { setTimeout as sleep } from 'node:timers/promises';
import { type Connection, Game, type GameConfig } from './game';
import { Show, type ShowOptions } from './show/show';

export interface Pace {
  /** How long ago the game began. Default 0. */
  historyMs?: number;
  /** Whether it goes on after its history. Default true. */
  isLive?: boolean;
}

export interface Playing {
  /** For `inject`, `deploy`, `mark`, `truth` and `frameLogs`, also while it is live. */
  game: Game;
  /** Ends the sessions and stops the servers. */
  stop(): Promise<void>;
}

const HISTORY_SLICE_MS = 15_000;
const LIVE_STEP_MS = 50;
const CLOSE_TIMEOUT_MS = 5000;
const FORGET_INTERVAL_MS = 60 * 60_000;

async function play(game: Game, advance: (durationMs: number) => void, pace: Pace): Promise<Playing> {
  const { historyMs = 0, isLive = true } = pace;
  // The next slice is played while the collector takes the last.
  let sending = Promise.resolve();
  while (game.elapsedMs < historyMs) {
    advance(Math.min(HISTORY_SLICE_MS, historyMs - game.elapsedMs));
    await sending;
    sending = game.flush();
    await sleep(0);
  }
  await sending;
  if (!isLive) {
    await game.close();
    return { game, stop: async () => {} };
  }

  let isStopping = false;
  async function keepUp(): Promise<void> {
    for (let forgetAtMs = historyMs + FORGET_INTERVAL_MS; !isStopping; await sleep(LIVE_STEP_MS)) {
      // In slices, because after the machine has slept there are hours to make up.
      advance(Math.max(0, Math.min(HISTORY_SLICE_MS, Date.now() - game.now)));
      if (game.elapsedMs < forgetAtMs) continue;
      game.forgetPast();
      forgetAtMs += FORGET_INTERVAL_MS;
    }
  }
  const live = keepUp();
  async function stop(): Promise<void> {
    isStopping = true;
    await live;
    await game.close(CLOSE_TIMEOUT_MS);
  }
  return { game, stop };
}

/** Plays a game of your own. It resolves once the collector has the history. */
export function playScenario(config: GameConfig, connection: Connection, pace: Pace = {}): Promise<Playing> {
  const game = new Game({ startTime: Date.now() - (pace.historyMs ?? 0), ...config }, connection);
  return play(game, (durationMs) => game.advance(durationMs), pace);
}

/** Plays what `isotrace demo` does. The bad build goes out halfway through the history. */
export function playShow(options: Partial<ShowOptions>, connection: Connection, pace: Pace = {}): Promise<Playing> {
  const { historyMs = 0 } = pace;
  const defaults = {
    seed: 1,
    players: 100,
    startTime: Date.now() - historyMs,
    deployAtMs: Math.max(30_000, historyMs / 2),
  };
  const show = new Show({ ...defaults, ...options }, connection);
  return play(show.game, (durationMs) => show.advance(durationMs), pace);
}
