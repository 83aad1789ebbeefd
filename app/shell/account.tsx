import type { ReactNode } from 'react';

/** What a page or control asks of the user, as the collector's routes name it. */
export type Permission = 'read' | 'edit' | 'review' | 'admin';

/** Says what the user may do, so that pages hide the rest. The collector enforces it. */
export function useCan(): (permission: Permission) => boolean {
  return () => true;
}

/** The signed-in user, at the foot of the navigation. */
export function Account(_props: { isCompact: boolean }): ReactNode {
  return null;
}
