import { CalendarRange, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@/lib/model/durations';
import type { PeriodQuery } from '@/lib/model/operations';
import type { TimeRange } from '@/lib/model/page';
import { numberOf, setUrlState, type UrlState, useUrlState } from '../data';
import {
  Button,
  Field,
  IconButton,
  Popover,
  Row,
  Segmented,
  Stack,
  type TimeFormat,
  TimeInput,
  useTimeFormat,
} from '../ui';

export const SPANS_MS = {
  '5m': 5 * MINUTE_MS,
  '15m': 15 * MINUTE_MS,
  '1h': HOUR_MS,
  '6h': 6 * HOUR_MS,
  '24h': DAY_MS,
  '7d': 7 * DAY_MS,
  '30d': 30 * DAY_MS,
};
export type Span = keyof typeof SPANS_MS;

function spanOf({ span = '' }: UrlState, fallback: Span): Span {
  return Object.hasOwn(SPANS_MS, span) ? (span as Span) : fallback;
}

export function rangeOf(query: UrlState): Partial<TimeRange> {
  return { start: numberOf(query.start), end: numberOf(query.end) };
}

/** The URL's fixed range, or else its span up to now. */
export function periodOf(query: UrlState, fallback: Span): PeriodQuery {
  const range = rangeOf(query);
  return range.start === undefined ? { spanMs: SPANS_MS[spanOf(query, fallback)] } : range;
}

export function showRange({ start, end }: Partial<TimeRange>): void {
  setUrlState({ start, end }, { push: true });
}

export function describeRange({ start, end }: Partial<TimeRange>, time: TimeFormat): string {
  if (start === undefined) return end === undefined ? 'Any time' : `Until ${time.format(end)}`;
  if (end === undefined) return `Since ${time.format(start)}`;
  const isOneDay = time.bare(start, 'date') === time.bare(end, 'date');
  return `${time.bare(start)} – ${time.format(end, isOneDay ? 'time' : 'dateTime')}`;
}

interface RangeProps {
  range: Partial<TimeRange>;
  onChange(range: Partial<TimeRange>): void;
}

function RangeForm({ range, onChange }: RangeProps): ReactNode {
  const [draft, setDraft] = useState(range);
  const zone = useTimeFormat().zoneName();
  const isBackwards = (draft.start ?? -Infinity) > (draft.end ?? Infinity);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onChange(draft);
      }}
    >
      <Stack>
        <Field label={`From (${zone})`}>
          <TimeInput required value={draft.start} onChange={(start) => setDraft({ ...draft, start })} />
        </Field>
        <Field
          label={`To (${zone})`}
          hint="Leave it empty for now."
          error={isBackwards ? 'It is before the start.' : undefined}
        >
          <TimeInput value={draft.end} onChange={(end) => setDraft({ ...draft, end })} />
        </Field>
        <Button type="submit" variant="primary" disabled={isBackwards}>
          Apply
        </Button>
      </Stack>
    </form>
  );
}

export function RangePicker({ range, onChange, unsetLabel }: RangeProps & { unsetLabel: string }): ReactNode {
  const time = useTimeFormat();
  const isSet = range.start !== undefined || range.end !== undefined;
  return (
    <Popover
      label="Choose a time range"
      trigger={<Button icon={<CalendarRange />}>{isSet ? describeRange(range, time) : unsetLabel}</Button>}
    >
      <RangeForm range={range} onChange={onChange} />
    </Popover>
  );
}

/** Spans up to now, or a fixed range. */
export function PeriodPicker({ fallback }: { fallback: Span }): ReactNode {
  const [query, setQuery] = useUrlState();
  const range = rangeOf(query);
  const isFixed = range.start !== undefined;
  return (
    <Row>
      <RangePicker range={range} onChange={showRange} unsetLabel="Range" />
      {isFixed && <IconButton label="Back to now" icon={<X />} onClick={() => showRange({})} />}
      <Segmented
        label="Period"
        value={isFixed ? undefined : spanOf(query, fallback)}
        options={Object.keys(SPANS_MS) as Span[]}
        onChange={(span) => setQuery({ span, start: null, end: null }, { push: true })}
      />
    </Row>
  );
}
