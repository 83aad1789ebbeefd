'use client';

import { MapPinOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty, LinkButton, Page, PageHeader } from './ui';

export default function NotFound(): ReactNode {
  return (
    <Page>
      <PageHeader title="Not found" />
      <Empty
        title="This page is off the map"
        icon={<MapPinOff />}
        action={<LinkButton href="/">Go to the overview</LinkButton>}
      >
        Check the address, or choose a page from the navigation.
      </Empty>
    </Page>
  );
}
