'use client';

import type { ReactNode } from 'react';
import { ErrorState, Page, PageHeader } from './ui';

/** Trying again reloads, because a script that failed to arrive is not asked for a second time. */
export default function PageFailure({ error }: { error: Error }): ReactNode {
  return (
    <Page>
      <PageHeader title="Error" />
      <ErrorState title="This page stopped working" error={error} onRetry={() => location.reload()} />
    </Page>
  );
}
