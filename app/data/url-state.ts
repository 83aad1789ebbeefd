import { useSearchParams } from 'next/navigation';
import { useMemo } from 'react';
import { withQuery } from './links';

export type UrlState = Record<string, string | undefined>;
export type UrlChanges = Record<string, string | number | boolean | null | undefined>;

/** Merges changes into the query string, where an empty value removes its name. With `push`, Back undoes them. */
export function setUrlState(changes: UrlChanges, { push = false } = {}): void {
  const url = withQuery(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
  if (push) history.pushState(null, '', url);
  else history.replaceState(null, '', url);
}

export function useUrlState(): [UrlState, typeof setUrlState] {
  const search = useSearchParams();
  return [useMemo(() => Object.fromEntries([...search].filter(([, value]) => value !== '')), [search]), setUrlState];
}

/** Anything but a finite number is no value. */
export function numberOf(text: string | undefined): number | undefined {
  return text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}
