import type { GridBox } from '../../geometry/box';
import type { Ground } from '../../map/ground';
import type { JoinEvent } from '../../model/events';
import type { TimeRange } from '../../model/page';
import type { Rows } from '../../wire/rows';
import type { Thresholds } from '../config';
import { briefIfFinite, runsOf } from '../numbers';
import { type CorrectionRecord, type SessionWindow, WindowFlag } from '../symptoms';
import { minuteOf } from '../windows';
import type { Audit, Stay } from '../world';
import { distance, placeOf, stayAt, trackOf } from './track';

export interface Surroundings {
  gaps: TimeRange[];
  tickRate: number | undefined;
  thresholdsOn(map: string | undefined): Thresholds;
  groundOf(stay: Stay): Promise<Ground>;
  rowsOf(session: string): Promise<Rows>;
  neighbours(box?: GridBox): Promise<JoinEvent[]>;
  audits: readonly Audit[];
}

export async function measureSession(
  { session, join, minute, rows }: { session: string; join: JoinEvent | null; minute: number; rows: Rows },
  { gaps }: Surroundings,
): Promise<SessionWindow> {
  const track = trackOf(rows, join, gaps);
  const corrections = track.corrections
    .filter(({ t }) => minuteOf(t) === minute)
    .map(
      ({ t, client, to }): CorrectionRecord => [
        t,
        (client && briefIfFinite(distance(client, to))) ?? null,
        placeOf(to),
        stayAt(track, t)?.map ?? null,
      ],
    );
  const disputes = runsOf(corrections, (last, next) => next[0] - last[0] <= 3000).map((run) => {
    const [[start, , place, map], [end]] = [run[0], run[run.length - 1]];
    return {
      start,
      end,
      peak: start,
      place,
      map,
      corrections: run.length,
      run: { start, end, count: run.length },
      absent: [],
    };
  });
  const flags = corrections.length > 0 ? WindowFlag.Disputed : 0;
  return { session, minute, server: join?.server ?? null, flags, summary: flags ? { corrections, disputes } : {} };
}
