import type { ReactNode } from 'react';
import { HOUR_MS } from '@/lib/model/durations';
import type { CohortFilter, Pulse, Series } from '@/lib/model/operations';
import type { TimeRange } from '@/lib/model/page';
import { useLive, useUrlState } from '../data';
import { CohortFilters, filterOf } from '../filters/cohort';
import { PeriodPicker, periodOf, showRange } from '../filters/period';
import { Button, Loaded, Notice, PageHeader, Row, Stack, Time } from '../ui';
import { Causes, Origins } from './breakdowns';
import { Charts } from './charts';
import { Headline } from './headline';
import { Health } from './health';
import styles from './overview.module.css';

/** Apart from the charts, so that they are not drawn again for each correction. */
function Now({ filter }: { filter: CohortFilter }): ReactNode {
  const pulse = useLive<Pulse>('pulse', filter).data;
  if (!pulse) return null;
  return (
    <>
      <Stack gap={2}>
        <Health pulse={pulse} filter={filter} />
      </Stack>
      <Headline summary={pulse} filter={filter} isNow />
    </>
  );
}

function DataElsewhere({ extent, shown }: { extent: TimeRange; shown: TimeRange }): ReactNode {
  if (extent.end >= shown.start && extent.start <= shown.end) return null;
  const lastHour = { start: Math.max(extent.start, extent.end + 1 - HOUR_MS), end: extent.end };
  return (
    <Notice
      action={
        <Button small onClick={() => showRange(lastHour)}>
          Show it
        </Button>
      }
    >
      Nothing was recorded in this period. The latest recording ends at <Time t={extent.end} />.
    </Notice>
  );
}

export function Overview({ extent }: { extent: TimeRange | null }): ReactNode {
  const [query] = useUrlState();
  const filter = filterOf(query);
  const period = periodOf(query, '15m');
  const isNow = period.end === undefined;
  const series = useLive<Series>('series', { ...filter, ...period });
  return (
    <>
      <PageHeader title="Overview" actions={<PeriodPicker fallback="15m" />}>
        <Row>
          <CohortFilters />
        </Row>
      </PageHeader>
      {extent && series.data && <DataElsewhere extent={extent} shown={series.data} />}
      {isNow ? (
        <Now filter={filter} />
      ) : (
        series.data && <Headline summary={series.data} filter={filter} isNow={false} />
      )}
      <Loaded query={series}>
        {(data) => (
          <div className={styles.columns}>
            <Charts series={data} filter={filter} />
            <Stack>
              <Causes series={data} filter={filter} />
              <Origins series={data} />
            </Stack>
          </div>
        )}
      </Loaded>
    </>
  );
}
