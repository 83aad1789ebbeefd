import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useUrlState } from '../data';
import { CAUSE_LABELS, KIND_LABELS, LinkButton, optionsOf, Row, Select, VERDICT_LABELS } from '../ui';
import { FilterChips } from './chips';
import { CohortFilters } from './cohort';
import { RangePicker, rangeOf, showRange } from './period';

/** The filters that findings and problems share. They are kept in the URL under the API's own names. */
export function FindingFilters(): ReactNode {
  const [query, setQuery] = useUrlState();
  const path = usePathname();
  return (
    <Row>
      <Select
        aria-label="Verdict"
        placeholder="All verdicts"
        value={query.verdict}
        options={optionsOf(VERDICT_LABELS)}
        onChange={(verdict) => setQuery({ verdict })}
      />
      <Select
        aria-label="Cause"
        style={{ maxWidth: 150 }}
        placeholder="All causes"
        value={query.cause}
        options={optionsOf(CAUSE_LABELS)}
        onChange={(cause) => setQuery({ cause })}
      />
      <Select
        aria-label="Kind"
        placeholder="All kinds"
        value={query.kind}
        options={optionsOf(KIND_LABELS)}
        onChange={(kind) => setQuery({ kind })}
      />
      <CohortFilters />
      <RangePicker range={rangeOf(query)} onChange={showRange} unsetLabel="Any time" />
      <FilterChips labels={{ player: 'Player', session: 'Session' }} />
      {Object.keys(query).length > 0 && (
        <LinkButton variant="ghost" href={path}>
          Clear
        </LinkButton>
      )}
    </Row>
  );
}
