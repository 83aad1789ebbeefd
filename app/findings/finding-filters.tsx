import { X } from 'lucide-react';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { CAUSES, FINDING_KINDS, VERDICTS } from '@/lib/model/finding';
import { useUrlState } from '../data';
import { CohortFilters } from '../figures/filters';
import { RangePicker, rangeOf, showRange } from '../figures/period';
import { Button, CAUSE_LABELS, KIND_LABELS, LinkButton, Row, Select, VERDICT_LABELS } from '../ui';

function optionsOf<Value extends string>(
  values: readonly Value[],
  labels: Record<Value, string>,
): { value: string; label: string }[] {
  return values.map((value) => ({ value, label: labels[value] }));
}

/** A filter that came with a link, and can only be taken off. */
export function FilterChips({ labels }: { labels: Record<string, string> }): ReactNode {
  const [query, setQuery] = useUrlState();
  return Object.entries(labels)
    .filter(([name]) => query[name] !== undefined)
    .map(([name, label]) => (
      <Button key={name} title="Remove this filter" onClick={() => setQuery({ [name]: null })}>
        {label}: {query[name]} <X />
      </Button>
    ));
}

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
        options={optionsOf(VERDICTS, VERDICT_LABELS)}
        onChange={(verdict) => setQuery({ verdict })}
      />
      <Select
        aria-label="Cause"
        style={{ maxWidth: 150 }}
        placeholder="All causes"
        value={query.cause}
        options={optionsOf(CAUSES, CAUSE_LABELS)}
        onChange={(cause) => setQuery({ cause })}
      />
      <Select
        aria-label="Kind"
        placeholder="All kinds"
        value={query.kind}
        options={optionsOf(FINDING_KINDS, KIND_LABELS)}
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
