/** Dates and times of day as logs and spreadsheets write them. */
import { DateTime, Info } from 'luxon';
import { MINUTE_MS } from '../model/durations';
import { UserError } from '../model/errors';
import type { DateOrder } from '../model/import';

const CLOCK =
  /(?:^|[T\s_,]+)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+)|:(\d{3}))?)?\s*([ap]m)?\s*(z|utc|gmt)?([+-]\d\d?(?::?\d\d)?)?$/i;
const NUMERIC_DAY = /^(\d{1,4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,4})[日.]?$/;
const NAMED_DAYS = ['d MMM yyyy', 'MMM d yyyy', 'd MMMM yyyy', 'MMMM d yyyy', 'd MMM yy', 'yyyy MMM d', 'yyyyMMdd'];

export interface Stamp {
  /** The text before the time of day; empty when there is none. */
  day: string;
  clockMs: number;
  offsetMs: number | undefined;
}

/** Splits off the time of day. A date alone has none, and gives `undefined`. */
export function splitStamp(text: string): Stamp | undefined {
  const match = text.length > 64 ? null : CLOCK.exec(text.replace(/^\[(.*)\]$/, '$1'));
  if (!match) return undefined;
  const [, hours, minutes, seconds = '0', fraction = '', millis, half, utc, offset] = match;
  const day = match.input.slice(0, match.index);
  if (+minutes > 59 || +seconds > 60 || +hours > (half ? 12 : day === '' ? 99 : 24)) return undefined;
  const hour = half ? (+hours % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : +hours;
  const ms = Number(millis ?? `${fraction.padEnd(3, '0').slice(0, 3)}.${fraction.slice(3)}`);
  const clockMs = ((hour * 60 + +minutes) * 60 + +seconds) * 1000 + ms;
  if (!offset) return { day, clockMs, offsetMs: utc ? 0 : undefined };
  const [, sign, offsetHours, offsetMinutes = '0'] = /([+-])(\d\d?):?(\d\d)?$/.exec(offset) as RegExpExecArray;
  return { day, clockMs, offsetMs: Number(`${sign}1`) * (+offsetHours * 60 + +offsetMinutes) * MINUTE_MS };
}

/** Each order in which the text is a date, with that day's midnight as if in UTC. */
export function readingsOfDay(text: string): Map<DateOrder, number> {
  const readings = new Map<DateOrder, number>();
  const add = (order: DateOrder, date: DateTime): unknown => date.isValid && readings.set(order, date.toMillis());
  const match = NUMERIC_DAY.exec(text);
  if (!match) {
    const words = text.replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*/i, '').replace(/[-,./\s]+/g, ' ');
    for (const format of NAMED_DAYS) {
      if (readings.size === 0) add('ymd', DateTime.fromFormat(words.trim(), format, { zone: 'utc', locale: 'en' }));
    }
    return readings;
  }
  const [, first, second, third] = match;
  const yearOf = (digits: string): number => (digits.length === 2 ? 2000 + +digits : digits.length === 4 ? +digits : 0);
  const dateOf = (year: string, month: string, day: string): DateTime =>
    yearOf(year) === 0 ? DateTime.invalid('no year') : DateTime.utc(yearOf(year), +month, +day);
  add('ymd', dateOf(first, second, third));
  add('dmy', dateOf(third, second, first));
  // Nobody who writes points between the parts puts the month first.
  if (!text.includes('.')) add('mdy', dateOf(third, first, second));
  return readings;
}

/** Gives the function from a zone's wall-clock time to Unix time, for times that come in order. */
export function zoneClock(name: string): (wallMs: number) => number {
  const zone = Info.normalizeZone(/^[+-]\d/.test(name) ? `UTC${name}` : name);
  if (!zone.isValid) {
    throw new UserError('bad-input', `--time-zone: "${name}" is not a zone. Try UTC, +08:00 or Asia/Shanghai.`);
  }
  let minute = NaN;
  let offsetsMs: number[] = [];
  let latest = -Infinity;
  return (wallMs) => {
    if (Math.floor(wallMs / MINUTE_MS) !== minute) {
      minute = Math.floor(wallMs / MINUTE_MS);
      const wall = DateTime.fromMillis(minute * MINUTE_MS, { zone: 'utc' });
      const readings = wall.setZone(zone, { keepLocalTime: true }).getPossibleOffsets();
      offsetsMs = readings.map((reading) => wall.toMillis() - reading.toMillis()).sort((one, other) => other - one);
    }
    // When the clocks go back an hour comes twice, and a time that steps far back is in the second.
    const offsetMs = offsetsMs.find((offset) => wallMs - offset > latest - 10 * MINUTE_MS) ?? offsetsMs[0];
    latest = wallMs - offsetMs;
    return latest;
  };
}
