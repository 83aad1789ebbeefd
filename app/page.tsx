'use client';

import type { ReactNode } from 'react';
import { useDimensions } from './filters/cohort';
import { Overview } from './overview/overview';
import { Welcome } from './overview/welcome';
import { Loaded, Page, PageHeader } from './ui';

export default function OverviewPage(): ReactNode {
  const dimensions = useDimensions();
  const { data } = dimensions;
  return (
    <Page>
      {data && (data.extent || data.values.server.length > 0) ? (
        <Overview extent={data.extent} />
      ) : (
        <>
          <PageHeader title="Overview" />
          <Loaded query={dimensions}>{() => <Welcome />}</Loaded>
        </>
      )}
    </Page>
  );
}
