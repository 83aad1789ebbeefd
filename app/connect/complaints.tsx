import type { ReactNode } from 'react';
import type { Complaint } from '@/lib/model/connection';
import { Ago, Badge, type Column, formatCount, NO_VALUE, Panel, Table } from '../ui';

const COLUMNS: Column<Complaint>[] = [
  {
    header: 'What',
    cell: ({ scope }) => (scope === 'batch' ? <Badge tone="danger">Batch</Badge> : <Badge tone="warning">Event</Badge>),
    width: 80,
  },
  { header: 'Why', cell: ({ error }) => error, wrap: true },
  { header: 'Server', cell: ({ server }) => server ?? NO_VALUE },
  { header: 'Line', cell: ({ line }) => formatCount(line), numeric: true },
  { header: 'Count', cell: ({ count }) => formatCount(count), sortBy: ({ count }) => count, numeric: true },
  { header: 'Last', cell: ({ lastAt }) => <Ago t={lastAt} />, sortBy: ({ lastAt }) => lastAt },
];

export function Complaints({ complaints }: { complaints: Complaint[] }): ReactNode {
  return (
    <Panel title="What was rejected" description="Grouped by reason, each with its latest example" flush>
      <Table
        label="Rejected events and refused batches"
        columns={COLUMNS}
        items={complaints}
        keyOf={({ scope, server, error }) => JSON.stringify([scope, server, error])}
      />
    </Panel>
  );
}
