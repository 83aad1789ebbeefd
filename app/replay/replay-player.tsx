'use client';

import { type ReactNode, type Ref, useImperativeHandle } from 'react';
import { DEFAULT_VIEW, type View } from '@/lib/replay/view';
import type { MapLayer } from '../map/layer';
import { ErrorState } from '../ui';
import type { Replay } from './replay';
import styles from './replay.module.css';
import { playerShortcuts, useShortcuts } from './shortcuts';
import { Stage } from './stage/stage';
import { Timeline } from './timeline/timeline';
import { usePlayerState, useReplay } from './use-replay';

export interface ReplayPlayerProps {
  session: string;
  /** Where it opens. Later, seek through `ref`. */
  t?: number;
  /** Anything else that it opens with, such as `finding`, `range`, `tilePx` or `layers`. */
  view?: Partial<View>;
  /** Drawn above the figures and under the trails. Keep the list the same between renders. */
  layers?: readonly MapLayer[];
  /** The keys to listen for on the whole page, such as `[' ', 'ArrowLeft']`. Without it, all of the player's. */
  keys?: readonly string[];
  ref?: Ref<Replay>;
}

/** A replay for another page: map, transport and timeline. It fills its parent, which must have a size. */
export function ReplayPlayer(props: ReplayPlayerProps): ReactNode {
  return <OpenPlayer key={props.session} {...props} />;
}

function OpenPlayer({ session, t, view, layers, keys, ref }: ReplayPlayerProps): ReactNode {
  const replay = useReplay({ ...DEFAULT_VIEW, ...view, subject: { session }, t: t ?? view?.t });
  const { outline, error } = usePlayerState(replay);
  useImperativeHandle(ref, () => replay, [replay]);
  useShortcuts(playerShortcuts(replay).filter((shortcut) => !keys || shortcut.keys.every((key) => keys.includes(key))));
  if (error && !outline)
    return <ErrorState title="This cannot be replayed" error={error} onRetry={() => replay.player.retry()} />;
  return (
    <div className={styles.player}>
      <Stage replay={replay} extraLayers={layers} />
      <Timeline replay={replay} isCompact />
    </div>
  );
}
