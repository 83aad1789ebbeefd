import { lastAtOrBefore } from '../../track/search';
import { agree, type FrameDiff } from './compare';
import type { FrameLog } from './frame-log';

export interface ShiftSuggestion {
  shift: number;
  /** The share of the frames that differ now, or have no partner, whose positions would agree. */
  explained: number;
}

const NEAR_SHIFTS = 8;
const MAX_SAMPLES = 1000;
const MAX_FAR_CANDIDATES = 4;
/** Below this a shift is a coincidence. */
const MIN_EXPLAINED = 0.3;
const CELLS_PER_TILE = 256;

function sampled(places: number[]): number[] {
  const stride = Math.ceil(places.length / MAX_SAMPLES);
  return places.filter((_, at) => at % stride === 0);
}

/**
 * The shift that best explains the positions that differ. A bug may begin halfway, so the frames before the first
 * difference and after the last have no say. Between those, a shift must mend more than it breaks.
 */
export function suggestShift(diff: FrameDiff): ShiftSuggestion | undefined {
  const { client, server, options } = diff;
  const wrong = diff.differingRows.filter((row) => diff.differs(row, 0) || diff.differs(row, 1));
  const between = diff.comparedRows.filter((row) => row >= wrong[0] && row <= wrong[wrong.length - 1]);
  const [samples, stretch] = [wrong, between].map((rows) =>
    sampled(diff.comparedRows.length > 0 ? rows.map((row) => diff.places.client[row]) : [...client.frames.keys()]),
  );
  if (samples.length === 0) return undefined;

  function shareAgreeing(places: number[], shift: number): number {
    const agreeing = places.filter((place) => {
      const frame = client.frames[place] + shift;
      const other = lastAtOrBefore(server.frames, frame);
      return (
        server.frames[other] === frame &&
        agree(client.cols[place], server.cols[other], options.tolerance) &&
        agree(client.rows[place], server.rows[other], options.tolerance)
      );
    });
    return agreeing.length / places.length;
  }
  const shareNow = shareAgreeing(stretch, options.shift);
  const bestOf = (shifts: number[]): ShiftSuggestion | undefined =>
    shifts
      .map((shift) => ({ shift, explained: shareAgreeing(samples, shift) }))
      .filter(({ shift, explained }) => explained >= MIN_EXPLAINED && shareAgreeing(stretch, shift) > shareNow)
      .sort((one, other) => other.explained - one.explained)[0];

  const distances = Array.from({ length: NEAR_SHIFTS }, (_, at) => at + 1);
  const near = distances.flatMap((distance) => [options.shift + distance, options.shift - distance]);
  return bestOf(near) ?? bestOf([server.frames[0] - client.frames[0], ...shiftsBySamePlace(client, server, samples)]);
}

/** For logs numbered far apart: each place that the server passed only once votes for the shift that meets it. */
function shiftsBySamePlace(client: FrameLog, server: FrameLog, samples: number[]): number[] {
  const cellOf = ({ cols, rows }: FrameLog, place: number): number =>
    Math.round(cols[place] * CELLS_PER_TILE) * 2 ** 26 + Math.round(rows[place] * CELLS_PER_TILE);
  const frameOfCell = new Map<number, number | undefined>(samples.map((place) => [cellOf(client, place), undefined]));
  server.frames.forEach((frame, place) => {
    const cell = cellOf(server, place);
    if (frameOfCell.has(cell)) frameOfCell.set(cell, frameOfCell.get(cell) === undefined ? frame : NaN);
  });
  const votes = new Map<number, number>();
  for (const place of samples) {
    const shift = (frameOfCell.get(cellOf(client, place)) ?? NaN) - client.frames[place];
    if (!Number.isNaN(shift)) votes.set(shift, (votes.get(shift) ?? 0) + 1);
  }
  return [...votes]
    .sort((one, other) => other[1] - one[1])
    .slice(0, MAX_FAR_CANDIDATES)
    .map(([shift]) => shift);
}

export function signed(shift: number): string {
  return shift > 0 ? `+${shift}` : String(shift);
}

/** Why two logs share no frame. */
export function describeNoOverlap({ client, server, options }: FrameDiff): string {
  const span = ({ frames }: FrameLog, shift: number): string =>
    frames.length === 0 ? 'no frames' : `frames ${frames[0] + shift} to ${frames[frames.length - 1] + shift}`;
  const shifted = options.shift === 0 ? '' : ` after a shift of ${signed(options.shift)}`;
  return `The logs have no frame in common: the client has ${span(client, options.shift)}${shifted}, and the server ${span(server, 0)}.`;
}
