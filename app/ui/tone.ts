import type { CSSProperties } from 'react';

export type Tone = 'neutral' | 'accent' | 'ok' | 'warning' | 'danger';

/** Sets `--tone`, which the kit's styles read. */
export function toneStyle(tone: Tone = 'neutral'): CSSProperties {
  return { '--tone': tone === 'neutral' ? 'initial' : `var(--${tone})` } as CSSProperties;
}
