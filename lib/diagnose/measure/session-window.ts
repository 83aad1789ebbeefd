/** Stage one for a session: a pure function of one minute's rows, with some time on both sides, and of the maps. */
import type { GridBox } from '../../geometry/box';
import type { Ground } from '../../map/ground';
import type { JoinEvent } from '../../model/events';
import type { TimeRange } from '../../model/page';
import type { Rows } from '../../wire/rows';
import type { Sketch } from '../audits/sketch';
import type { Thresholds } from '../config';
import { lieWithin } from '../judge/judgement';
import { briefIfFinite } from '../numbers';
import { type CorrectionRecord, type SessionWindow, WindowFlag, type WindowSummary } from '../symptoms';
import { contextOf, minuteOf, windowOf } from '../windows';
import type { Audit, AuditInput, Note, Stay } from '../world';
import { chargeSteps } from './budget';
import { clockOffences, highestLeads } from './clocks';
import { correctedDisputes } from './disputes';
import { divergences, seenDivergences } from './divergence';
import { Excuses } from './excuses';
import { rootOffences } from './roots';
import { Scene } from './scene';
import { jumpOffences, measurePace, speedOffences } from './speed';
import { strideOffences } from './strides';
import { distance, placeOf, stayAt, type Track, trackOf } from './track';
import { offMapIndexes, offMapOffences, wallOffences } from './trespass';

export interface WindowRows {
  session: string;
  join: JoinEvent | null;
  minute: number;
  /** The standing rows, then the events of the minute's context. */
  rows: Rows;
}

export interface Surroundings {
  gaps: TimeRange[];
  tickRate: number | undefined;
  thresholdsOn(map: string | undefined): Thresholds;
  groundOf(stay: Stay): Promise<Ground>;
  rowsOf(session: string): Promise<Rows>;
  sketchOf(session: string): Promise<Sketch>;
  crowdSize(): Promise<number>;
  neighbours(box: GridBox): Promise<JoinEvent[]>;
  audits: readonly Audit[];
}

const MAX_KEPT_SILENCES = 6;
const MIN_KEPT_SILENCE_MS = 500;
const MAX_OFFENCES = 60;

function correctionRecords(track: Track, minute: number): CorrectionRecord[] {
  return track.corrections
    .filter(({ t }) => minuteOf(t) === minute)
    .map(({ t, client, to }) => [
      t,
      briefIfFinite(client ? distance(client, to) : NaN) ?? null,
      placeOf(to),
      stayAt(track, t)?.map ?? null,
    ]);
}

/** Enough for stage two to see whether a whole server fell silent at once. */
function keptSilences(scene: Scene): WindowSummary['silences'] {
  return scene.silences
    .filter(({ isStall, start, end }) => isStall && end - start >= MIN_KEPT_SILENCE_MS && scene.isOwn(end))
    .sort((one, other) => other.end - other.start - (one.end - one.start))
    .slice(0, MAX_KEPT_SILENCES)
    .map(({ start, end }) => [start, end]);
}

export function measureScene(scene: Scene): WindowSummary {
  const excuses = new Excuses(scene);
  const offMap = offMapIndexes(scene, scene.pulse.samples);
  const ledger = chargeSteps(scene, excuses, (index) => offMap.size === 0 || !offMap.has(index));
  const { offences, isStrained } = speedOffences(scene, ledger);
  const strides = strideOffences(scene, ledger, excuses);
  const { met, ...pace } = measurePace(scene, excuses);
  for (const { kind, t } of scene.effects) if (scene.isOwn(t) && kind !== 'skill' && kind !== 'end') met.add(kind);
  const map = stayAt(scene.track, scene.window.end)?.map;
  return {
    ...pace,
    lead: highestLeads(scene),
    met: [...met].sort(),
    strained: isStrained ? ['limit'] : [],
    map: map === scene.track.join?.map ? undefined : map,
    corrections: correctionRecords(scene.track, scene.minute),
    disputes: [...correctedDisputes(scene), ...divergences(scene, excuses)],
    offences: [
      ...offMapOffences(scene),
      ...clockOffences(scene),
      ...offences,
      ...strides,
      ...rootOffences(scene, excuses),
      ...wallOffences(scene, ledger, excuses),
      ...jumpOffences(scene, ledger, excuses).filter(
        (jump) =>
          jump.mismatch ||
          !strides.some(
            (fast) => lieWithin(fast, jump, 0) && jump.tiles < 3 * jump.reachTiles * (fast.speed / fast.limit),
          ),
      ),
    ].slice(0, MAX_OFFENCES),
    silences: keptSilences(scene),
  };
}

function withoutEmptyParts(summary: WindowSummary): WindowSummary {
  return Object.fromEntries(Object.entries(summary).filter(([, part]) => part !== undefined && part.length !== 0));
}

export async function measureSession(
  { session, join, minute, rows }: WindowRows,
  surroundings: Surroundings,
): Promise<SessionWindow> {
  const track = trackOf(rows, join, surroundings.gaps);
  const grounds = new Map<Stay, Ground>();
  for (const stay of track.stays) grounds.set(stay, await surroundings.groundOf(stay));
  const window = windowOf(minute);
  const thresholds = surroundings.thresholdsOn(stayAt(track, window.end)?.map);
  const scene = new Scene({ track, minute, tickRate: surroundings.tickRate, thresholds, grounds });
  const summary = measureScene(scene);

  let flags = scene.pulse.isClaimed ? WindowFlag.Claiming : 0;
  function dependOnNeighbours(): void {
    flags |= WindowFlag.Neighbourly;
  }
  function rowsOf(other: string): Promise<Rows> {
    dependOnNeighbours();
    return surroundings.rowsOf(other);
  }
  const notes: Note[] = await seenDivergences(scene, rowsOf);
  if (join) {
    const input: AuditInput = {
      session,
      join,
      window,
      context: contextOf(minute),
      rows,
      gaps: track.gaps,
      mapAt: (t) => stayAt(track, t) as Stay,
      groundAt: (t) => scene.groundAt(t) as Ground,
      crowdSize() {
        dependOnNeighbours();
        return surroundings.crowdSize();
      },
      neighbours(box) {
        dependOnNeighbours();
        return surroundings.neighbours(box);
      },
      rowsOf,
      sketchOf(other) {
        dependOnNeighbours();
        return surroundings.sketchOf(other);
      },
      dependOnNeighbours,
    };
    for (const audit of surroundings.audits) notes.push(...(await audit(input)));
  }
  summary.notes = notes.map((note) => ({ ...note, map: stayAt(track, note.start)?.map ?? null }));

  if (summary.disputes?.length || summary.offences?.length) flags |= WindowFlag.Disputed;
  if (summary.silences?.length || summary.disputes?.some(({ stall, pause }) => stall ?? pause))
    flags |= WindowFlag.Silent;
  return { session, minute, server: join?.server ?? null, flags, summary: withoutEmptyParts(summary) };
}

/** Stands in for a measurement that failed, since every correction must still belong to a finding. */
export async function listCorrections({ session, join, minute, rows }: WindowRows): Promise<SessionWindow> {
  const corrections = correctionRecords(trackOf(rows, join, []), minute);
  const window = { session, minute, server: join?.server ?? null };
  if (corrections.length === 0) return { ...window, flags: 0, summary: {} };
  const [[start, , place, map], [end], count] = [
    corrections[0],
    corrections[corrections.length - 1],
    corrections.length,
  ];
  const dispute = { start, end, peak: start, place, map, corrections: count, run: { start, end, count }, absent: [] };
  return {
    ...window,
    flags: WindowFlag.Disputed,
    summary: { corrections, disputes: [{ ...dispute, isUnmeasured: true }] },
  };
}
