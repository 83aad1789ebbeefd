'use client';

import type { ReactNode } from 'react';
import { ErrorState, Page, PageHeader } from './ui';

export default function PageFailure({ error, reset }: { error: Error; reset(): void }): ReactNode {
  return (
    <Page>
      <PageHeader title="Error" />
      <ErrorState title="This page stopped working" error={error} onRetry={reset} />
    </Page>
  );
}
