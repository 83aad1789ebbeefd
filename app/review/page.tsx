'use client';

import type { ReactNode } from 'react';
import { useLiveRefresh, useUrlState } from '../data';
import { Requires } from '../shell/account';
import { CasePage } from './case-page';
import { QueuePage } from './queue-page';
import { useNextCase } from './use-next-case';

function Review(): ReactNode {
  const [{ case: id }] = useUrlState();
  const next = useNextCase();
  useLiveRefresh('cases', '/cases');
  return id === undefined ? <QueuePage next={next} /> : <CasePage key={id} id={id} next={next} />;
}

export default function ReviewPage(): ReactNode {
  return (
    <Requires permission="review">
      <Review />
    </Requires>
  );
}
