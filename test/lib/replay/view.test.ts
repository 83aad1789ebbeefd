import { expect, it } from 'vitest';
import { rangeShowing, zoomRange } from '@/lib/replay/time-range';
import { DEFAULT_VIEW, queryOfView, viewOfQuery } from '@/lib/replay/view';

it('restores a whole view from its query string', () => {
  const view = {
    subject: { session: '张三 &=#,1' },
    t: 1767571200000.25,
    at: { col: -3.5, row: 12.25 },
    tilePx: 80,
    layers: ['server', 'aoi'],
    trailMs: 0,
    speed: 0.1,
    loop: { start: 5, end: 9 },
    range: { start: 1, end: 20 },
    panel: 'diff',
    finding: 'f1',
    shift: -1,
    tolerance: 0,
    ignore: ['hp'],
  };
  expect(viewOfQuery(queryOfView(view))).toEqual(view);
  expect(viewOfQuery(queryOfView({ ...view, layers: [] })).layers).toEqual([]);
});

it('keeps a default link short, and passes over mangled values', () => {
  expect(queryOfView({ ...DEFAULT_VIEW, subject: { session: 'a' }, t: 5 })).toBe('session=a&t=5');
  const mangled = viewOfQuery('session=a&t=soon&at=1&zoom=-4&speed=0&loop=9,5&panel=x&trail=-1');
  expect(mangled).toEqual({ ...DEFAULT_VIEW, subject: { session: 'a' } });
});

it('zooms about a moment, between a few frames and the whole recording', () => {
  const bounds = { start: 0, end: 10_000 };
  expect(zoomRange(bounds, 2, 2000, bounds)).toEqual({ start: 1000, end: 6000 });
  expect(zoomRange(bounds, 1e6, 5000, bounds)).toEqual({ start: 4900, end: 5100 });
  expect(zoomRange({ start: 1000, end: 6000 }, 0.01, 2000, bounds)).toEqual(bounds);
  expect(rangeShowing({ start: 0, end: 1000 }, 1010, bounds)).toEqual({ start: 910, end: 1910 });
});
