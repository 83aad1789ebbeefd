import type { ReactNode } from 'react';
import type { Pulse, Series } from '@/lib/model/operations';
import type { TimeRange } from '@/lib/model/page';
import { HOUR_MS } from '@/lib/operations/periods';
import { useLive, useUrlState } from '../data';
import { CohortFilters, filterOf } from '../figures/filters';
import { PeriodPicker, periodOf, showRange } from '../figures/period';
import { Button, Loaded, Notice, PageHeader, Row, Stack, Time } from '../ui';
import { Causes, Origins } from './breakdowns';
import { Charts } from './charts';
import { Headline } from './headline';
import { Health } from './health';
import styles from './overview.module.css';

export function Overview({ extent }: { extent: TimeRange | null }): ReactNode {
  const [query] = useUrlState();
  const filter = filterOf(query);
  const period = periodOf(query, '15m');
  const isNow = period.end === undefined;
  const series = useLive<Series>('series', { ...filter, ...period });
  const pulse = useLive<Pulse>('pulse', isNow ? filter : undefined).data;
  return (
    <>
      <PageHeader title="Overview" actions={<PeriodPicker fallback="15m" />}>
        <Row>
          <CohortFilters />
        </Row>
      </PageHeader>
      <Loaded query={series}>
        {(data) => {
          const summary = isNow ? pulse : data;
          const isDataElsewhere = extent && (extent.end < data.start || extent.start > data.end);
          return (
            <>
              <Stack gap={2}>
                {isNow && pulse && <Health pulse={pulse} filter={filter} />}
                {isDataElsewhere && (
                  <Notice
                    action={
                      <Button
                        small
                        onClick={() =>
                          showRange({ start: Math.max(extent.start, extent.end + 1 - HOUR_MS), end: extent.end })
                        }
                      >
                        Show it
                      </Button>
                    }
                  >
                    Nothing was recorded in this period. The latest recording ends at <Time t={extent.end} />.
                  </Notice>
                )}
              </Stack>
              {summary && <Headline summary={summary} filter={filter} isNow={isNow} />}
              <div className={styles.columns}>
                <Charts series={data} filter={filter} />
                <Stack>
                  <Causes series={data} filter={filter} />
                  <Origins series={data} />
                </Stack>
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
