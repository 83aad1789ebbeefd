import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useRef } from 'react';
import { clamp } from '@/lib/geometry/clamp';
import { formatValue } from '@/lib/replay/describe';
import type { Side } from '@/lib/replay/diff/compare';
import type { CellValue } from '@/lib/replay/diff/frame-log';
import { lastAtOrBefore } from '@/lib/track/search';
import { Mark } from '../../ui';
import styles from './diff.module.css';
import type { SessionDiff } from './use-diff';

interface DiffTableProps {
  data: SessionDiff;
  /** The diff's rows to list, ascending. */
  rows: ArrayLike<number>;
  current: number;
  onPick(row: number): void;
}

const ROW_PX = 22;
const HEAD_PX = 2 * ROW_PX;
const MIN_COLUMN_PX = 52;
const MAX_COLUMN_PX = 140;
const RECEIVED_PX = 64;
const SIDES: Side[] = ['client', 'server'];

function textOf(value: CellValue, decimals: number): string {
  return typeof value === 'number' ? formatValue(value, decimals) : String(value ?? '');
}

/** As many decimals as it takes for a difference to show. */
function decimalsFor(one: CellValue, other: CellValue): number {
  const apart = Math.abs(Number(one) - Number(other));
  return apart > 0 ? clamp(1 - Math.floor(Math.log10(apart)), 3, 12) : 3;
}

function DiffRow({
  data: { diff, logs },
  row,
  place,
  isCurrent,
  onPick,
}: Pick<DiffTableProps, 'data' | 'onPick'> & { row: number; place: number; isCurrent: boolean }): ReactNode {
  const clientFrame = diff.client.frames[diff.places.client[row]];
  const wasReceived = logs.client.frames[lastAtOrBefore(logs.client.frames, clientFrame)] === clientFrame;
  const gap = diff.has('client', row) && diff.has('server', row) ? diff.gapTiles(row) : undefined;
  return (
    <tr aria-rowindex={place + 3} aria-current={isCurrent || undefined} onClick={() => onPick(row)}>
      <th scope="row">{diff.frames[row]}</th>
      {SIDES.flatMap((side) =>
        diff.columns.map((name, column) => {
          const differs = diff.differs(row, column);
          const decimals = differs
            ? decimalsFor(diff.value('client', row, column), diff.value('server', row, column))
            : 3;
          const text = textOf(diff.value(side, row, column), decimals);
          return (
            <td key={side + name} className={column === 0 ? styles.first : undefined} title={text}>
              {differs ? <mark>{text}</mark> : text}
            </td>
          );
        }),
      )}
      <td className={styles.first}>{gap === undefined || gap === 0 ? '' : formatValue(gap, decimalsFor(gap, 0))}</td>
      {diff.client !== logs.client && <td>{!diff.has('client', row) ? '' : wasReceived ? 'yes' : <em>never</em>}</td>}
    </tr>
  );
}

/** Only the rows in view exist, so that its length costs nothing. */
export function DiffTable({ data, rows, current, onPick }: DiffTableProps): ReactNode {
  const { diff, logs } = data;
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 6,
  });
  const place = Math.max(0, lastAtOrBefore(rows, current));
  useEffect(() => {
    const element = scroller.current;
    if (!element || rows.length === 0) return;
    const [top, room] = [place * ROW_PX, element.clientHeight - HEAD_PX - ROW_PX];
    if (top < element.scrollTop || top > element.scrollTop + room)
      element.scrollTop = top - Math.floor(room / 3 / ROW_PX) * ROW_PX;
  }, [place, rows]);

  const items = virtualizer.getVirtualItems();
  const isAttached = diff.client !== logs.client;
  const sideWidths = diff.columns.map(({ length }) => clamp(7 * length + 8, MIN_COLUMN_PX, MAX_COLUMN_PX));
  const widths = [MIN_COLUMN_PX, ...sideWidths, ...sideWidths, MIN_COLUMN_PX, ...(isAttached ? [RECEIVED_PX] : [])];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must reach it
    <section ref={scroller} className={styles.scroller} aria-label="Frames" tabIndex={0}>
      <div style={{ height: HEAD_PX + rows.length * ROW_PX }}>
        <table
          className={styles.table}
          aria-label="Frame diff"
          aria-rowcount={rows.length + 2}
          style={{ minWidth: widths.reduce((sum, width) => sum + width) }}
        >
          <colgroup>
            {[...widths.entries()].map(([place, width]) => (
              <col key={place} style={{ width }} />
            ))}
          </colgroup>
          <thead>
            <tr>
              <th rowSpan={2} scope="col">
                {logs.alignedBy === 'frame' ? 'Frame' : 'Claim'}
              </th>
              {SIDES.map((side) => (
                <th key={side} colSpan={diff.columns.length} scope="colgroup" className={styles.first}>
                  <span className={styles.side}>
                    <Mark kind={side} /> {side === 'server' ? 'Server' : isAttached ? "Client's log" : 'Client'}
                  </span>
                </th>
              ))}
              <th rowSpan={2} scope="col" className={styles.first}>
                Gap
              </th>
              {isAttached && (
                <th rowSpan={2} scope="col">
                  Received
                </th>
              )}
            </tr>
            <tr>
              {SIDES.flatMap((side) =>
                diff.columns.map((name, column) => (
                  <th key={side + name} scope="col" className={column === 0 ? styles.first : undefined} title={name}>
                    {name}
                  </th>
                )),
              )}
            </tr>
          </thead>
          <tbody>
            <tr style={{ height: items[0]?.start ?? 0 }} />
            {items.map(({ index }) => (
              <DiffRow
                key={index}
                data={data}
                row={rows[index]}
                place={index}
                isCurrent={rows[index] === current}
                onPick={onPick}
              />
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
