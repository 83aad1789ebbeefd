import { type ComponentProps, type PointerEvent, useRef } from 'react';
import { clamp } from '@/lib/geometry/clamp';
import type { TimeRange } from '@/lib/model/page';
import type { Replay } from '../replay';

type Handlers = Pick<ComponentProps<'div'>, 'onPointerDown' | 'onPointerMove' | 'onPointerUp' | 'onPointerCancel'>;

export function timeAt(element: Element, clientX: number, { start, end }: TimeRange): number {
  const { left, width } = element.getBoundingClientRect();
  return Math.round(start + clamp((clientX - left) / width, 0, 1) * (end - start));
}

/** Dragging moves the playhead, and with Shift marks a loop. Playing waits until the drag ends. */
export function useScrubbing({ player }: Replay, range: TimeRange): Handlers {
  const drag = useRef<{ loopFrom: number | undefined; wasPlaying: boolean }>(undefined);
  function move({ currentTarget, clientX }: PointerEvent): void {
    if (!drag.current) return;
    const t = clamp(timeAt(currentTarget, clientX, range), range.start, range.end);
    const { loopFrom } = drag.current;
    if (loopFrom === undefined) player.seek(t);
    else player.setLoop({ start: Math.min(t, loopFrom), end: Math.max(t, loopFrom) });
  }
  function release(): void {
    if (drag.current?.wasPlaying && player.state.status !== 'ended') player.play();
    drag.current = undefined;
  }
  return {
    onPointerDown(event) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      const loopFrom = event.shiftKey ? timeAt(event.currentTarget, event.clientX, range) : undefined;
      drag.current = { loopFrom, wasPlaying: player.state.wantsToPlay };
      player.pause();
      move(event);
    },
    onPointerMove: move,
    onPointerUp: release,
    onPointerCancel: release,
  };
}
