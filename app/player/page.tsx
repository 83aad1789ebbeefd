'use client';

import { UserSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useUrlState } from '../data';
import { Empty, LinkButton, Page, PageHeader } from '../ui';
import { PlayerView } from './player-view';

export default function PlayerPage(): ReactNode {
  const [{ id }] = useUrlState();
  if (id !== undefined) return <PlayerView key={id} player={id} />;
  return (
    <Page>
      <PageHeader title="Player" />
      <Empty
        title="No player is chosen"
        icon={<UserSearch />}
        action={<LinkButton href="/sessions">Search the sessions</LinkButton>}
      />
    </Page>
  );
}
