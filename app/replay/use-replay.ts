import { useEffect, useState, useSyncExternalStore } from 'react';
import type { Subject } from '@/lib/model/replay';
import type { PlayerState } from '@/lib/replay/player';
import type { Store } from '@/lib/replay/store';
import type { View } from '@/lib/replay/view';
import { Replay } from './replay';

export interface ReplayProps {
  replay: Replay;
}

/** One replay for the life of a component, opened at the view that it first got. Any page can show it in a `Stage`. */
export function useReplay(view: View & { subject: Subject }): Replay {
  const [replay] = useState(() => new Replay(view));
  useEffect(() => replay.start(), [replay]);
  return replay;
}

export function useStore<Value>(store: Store<Value>): Value {
  return useSyncExternalStore(store.subscribe, store.get);
}

export function usePlayerState({ player }: Replay): PlayerState {
  return useSyncExternalStore(player.onState, () => player.state);
}

/** Runs `write` now and whenever the playhead moves, without a render. Keep it the same between renders. */
export function usePlayhead({ player }: Replay, write: (t: number) => void): void {
  useEffect(() => {
    write(player.t);
    return player.onScene(() => write(player.t));
  }, [player, write]);
}
