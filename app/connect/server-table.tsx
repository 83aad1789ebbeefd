import type { ReactNode } from 'react';
import type { ServerTraffic } from '@/lib/model/connection';
import { YEAR_MS } from '@/lib/model/durations';
import { Ago, type Column, formatCount, formatDuration, formatNumber, NO_VALUE, Panel, Table } from '../ui';
import { Sparkline } from '../ui/chart';
import styles from './connect.module.css';

export function nameOfServer(server: string | null): string {
  return server ?? 'Sessions without a join';
}

function describeLag(lagMs: number | null): string {
  if (lagMs === null) return NO_VALUE;
  const span = Math.abs(lagMs) > YEAR_MS ? 'years' : formatDuration(Math.abs(lagMs));
  return `${span} ${lagMs < 0 ? 'ahead' : 'behind'}`;
}

const COLUMNS: Column<ServerTraffic>[] = [
  { header: 'Server', cell: ({ server }) => nameOfServer(server), sortBy: ({ server }) => server },
  { header: 'Last batch', cell: ({ heardAt }) => <Ago t={heardAt} />, sortBy: ({ heardAt }) => heardAt },
  {
    header: 'Last minute',
    cell: ({ server, history }) => (
      <Sparkline
        label={`Events a second: ${nameOfServer(server)}`}
        values={history}
        colour="var(--accent)"
        width={180}
      />
    ),
  },
  {
    header: 'Events/s',
    cell: ({ eventsPerSecond }) => formatNumber(eventsPerSecond),
    sortBy: ({ eventsPerSecond }) => eventsPerSecond,
    numeric: true,
  },
  { header: 'Events', cell: ({ events }) => formatCount(events), sortBy: ({ events }) => events, numeric: true },
  {
    header: 'Its clock on arrival',
    cell: ({ lagMs }) => describeLag(lagMs),
    sortBy: ({ lagMs }) => lagMs,
    numeric: true,
  },
];

interface ServerTableProps {
  servers: ServerTraffic[];
  chosen: ServerTraffic;
  onChoose(server: ServerTraffic): void;
}

export function ServerTable({ servers, chosen, onChoose }: ServerTableProps): ReactNode {
  return (
    <Panel title="What is arriving" description={servers.length > 1 && 'Choose a server to check it.'} flush>
      <div className={styles.servers}>
        <Table
          label="Game servers"
          columns={COLUMNS}
          items={servers}
          keyOf={({ server }) => server ?? ''}
          onSelect={onChoose}
          isSelected={(item) => item === chosen}
        />
      </div>
    </Panel>
  );
}
