'use client';

import type { ReactNode } from 'react';
import { Page, PageHeader, Requires } from '../ui';
import { WebhookPanel } from '../webhooks/webhook-panel';
import { Tokens } from './tokens';
import { Users } from './users';

export default function AccessPage(): ReactNode {
  return (
    <Page>
      <PageHeader title="Access" description="Who and what may use this collector." />
      <Requires permission="admin">
        <Users />
        <Tokens />
        <WebhookPanel
          path="/decision-webhooks"
          description="Tell the game of each GM's decision, so that it applies its own penalty"
        />
      </Requires>
    </Page>
  );
}
