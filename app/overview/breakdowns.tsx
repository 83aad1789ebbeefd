import type { ReactNode } from 'react';
import { VERDICTS } from '@/lib/model/finding';
import { type CohortFilter, DIMENSIONS, type Series } from '@/lib/model/operations';
import { links, useUrlState, withQuery } from '../data';
import { DIMENSION_LABELS } from '../filters/cohort';
import { CAUSE_LABELS, formatCount, formatNumber, Mark, Muted, markColour, Panel, Select } from '../ui';
import { Ranking } from '../ui/chart';

const MAX_CAUSES = 6;

export function Causes({
  series: { causes, start, end },
  filter,
}: {
  series: Series;
  filter: CohortFilter;
}): ReactNode {
  const entries = causes.slice(0, MAX_CAUSES).map(({ cause, verdict, corrections }) => ({
    key: `${cause} ${verdict}`,
    href: links.findings({ ...filter, kind: 'pull-back', cause, verdict, start, end }),
    name: (
      <>
        <Mark kind={verdict} />
        {CAUSE_LABELS[cause]}
      </>
    ),
    value: formatCount(corrections),
    parts: [{ colour: markColour(verdict), share: corrections / causes[0].corrections }],
  }));
  return (
    <Panel title="Why" description="Corrections by cause">
      {entries.length > 0 ? (
        <Ranking label="Causes" entries={entries} />
      ) : (
        <Muted>No corrections in this period.</Muted>
      )}
    </Panel>
  );
}

export function Origins({ series: { breakdown } }: { series: Series }): ReactNode {
  const [query, setQuery] = useUrlState();
  const known = DIMENSIONS.filter((name) => breakdown[name].length > 0);
  // Once a server is chosen, the next question is which of its builds or maps.
  const by = known.find((name) => name === query.by) ?? known.find((name) => query[name] === undefined) ?? 'server';
  const topRate = Math.max(...breakdown[by].map(({ rate }) => rate ?? 0));
  const entries = breakdown[by].map(({ value, rate, corrections, byVerdict }) => ({
    key: value,
    href: withQuery('/', { ...query, [by]: value, by: undefined }),
    name: value,
    value: (
      <>
        {formatNumber(rate)} <Muted>({formatCount(corrections)})</Muted>
      </>
    ),
    parts: VERDICTS.map((verdict) => ({
      colour: markColour(verdict),
      share: rate ? (rate / topRate) * (byVerdict[verdict] / corrections) : 0,
    })),
  }));
  const choice = (
    <Select
      aria-label="Break down by"
      value={by}
      options={DIMENSIONS.map((value) => ({ value, label: DIMENSION_LABELS[value] })).filter(
        ({ value }) => value === by || known.includes(value),
      )}
      onChange={(value) => setQuery({ by: value })}
    />
  );
  return (
    <Panel title="Where" description="Rate" actions={choice}>
      {entries.length > 0 ? (
        <Ranking label={`By ${DIMENSION_LABELS[by].toLowerCase()}`} entries={entries} />
      ) : (
        <Muted>Nobody played in this period.</Muted>
      )}
    </Panel>
  );
}
