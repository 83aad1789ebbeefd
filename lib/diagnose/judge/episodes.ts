/** Stage two for one session alone: gives each symptom its cause, and joins those that tell one story. */
import { type Cause, verdictOfCause } from '../../model/finding';
import type { TimeRange } from '../../model/page';
import { judgeDispute, judgeLag, judgeOffence } from '../causes';
import { coordinateBug } from '../causes/coordinate-bugs';
import { best, runsOf } from '../numbers';
import type { Dispute, Located, Offence } from '../symptoms';
import { type Episode, type Judgement, lieWithin, type SessionFile } from './judgement';
import { isStormsDoing, stormAt, stormsOf } from './storms';

/** These happen at a moment. Every other cause is a standing fault, whose episodes join over longer pauses. */
const PASSING: Cause[] = ['network-stall', 'server-stall', 'client-stall', 'effect-in-flight'];
/** A server may take this long to object to what a client did. */
const OBJECTION_MS = 2000;
const ADJOINING_MS = 3000;
const MAX_MARKS = 12;
/** When several offences explain a correction, the first of these is the root of the others. */
const OFFENCE_ORDER: Offence['type'][] = ['clock', 'root', 'speed', 'jump', 'wall'];

interface JudgedOffence {
  offence: Offence;
  judgement: Judgement;
}

function isAccusation({ judgement }: Episode): boolean {
  return verdictOfCause(judgement.cause) === 'cheat';
}

function byStart(one: { start: number }, other: { start: number }): number {
  return Math.sign(one.start - other.start);
}

/** Neighbouring windows each report a long offence as far as they see it. */
function offencesOf(file: SessionFile): JudgedOffence[] {
  const all = file.windows.flatMap(({ summary }) => summary.offences ?? []).sort(byStart);
  return all.flatMap((offence) => {
    const judgement = judgeOffence(offence, file);
    return judgement ? { offence, judgement } : [];
  });
}

function explains({ offence }: JudgedOffence, dispute: Dispute): boolean {
  const lastObjection = offence.end + OBJECTION_MS + (offence.rttMs ?? 0);
  return offence.type !== 'off-map' && offence.start <= dispute.end && dispute.start <= lastObjection;
}

function speaksFor(episodes: readonly Episode[]): Episode {
  return best(
    episodes,
    ({ judgement }) => judgement.strength + (judgement.isWeak || judgement.cause === 'unknown' ? 0 : 1),
  );
}

function joined(episodes: Episode[], speaker = speaksFor(episodes)): Episode {
  const alike = episodes.filter(({ judgement }) => judgement.cause === speaker.judgement.cause);
  const marks = [speaker, ...alike].flatMap(({ judgement }) => judgement.marks);
  const distinct = [...new Map(marks.map((mark) => [`${mark.start} ${mark.label}`, mark])).values()];
  return {
    ...episodes[0],
    end: best(episodes, ({ end }) => end).end,
    corrections: episodes.reduce((total, { corrections }) => total + corrections, 0),
    peak: speaker.peak,
    judgement: { ...speaker.judgement, marks: distinct.slice(0, MAX_MARKS).sort(byStart) },
  };
}

/** Joins neighbours for as long as `speakerOf` names the one that speaks for both. */
function folded(
  episodes: Episode[],
  speakerOf: (last: Episode, next: Episode, after?: Episode) => Episode | false,
): Episode[] {
  const result: Episode[] = [];
  for (const [place, next] of episodes.entries()) {
    const last = result.at(-1);
    const speaker = last && speakerOf(last, next, episodes[place + 1]);
    if (last && speaker) result[result.length - 1] = joined([last, next], speaker);
    else result.push(next);
  }
  return result;
}

function stitched(episodes: Episode[], file: SessionFile): Episode[] {
  const isPassing = ({ judgement }: Episode): boolean =>
    PASSING.includes(judgement.cause) || (judgement.cause === 'unknown' && judgement.origin === undefined);
  function byCause(last: Episode, next: Episode): Episode | false {
    const { episodeGapMs, recurrenceGapMs } = file.thresholdsOn(next.map);
    const gapMs = next.start - last.end;
    const isAlike = last.judgement.cause === next.judgement.cause;
    if (gapMs <= 0 || (isAlike && gapMs <= ADJOINING_MS)) return speaksFor([last, next]);
    if (isAlike && last.judgement.origin === next.judgement.origin) {
      return gapMs <= (isPassing(last) ? episodeGapMs : recurrenceGapMs) && speaksFor([last, next]);
    }
    return !!next.judgement.isWeak && !last.judgement.isWeak && gapMs <= episodeGapMs && last;
  }
  /** Amid a standing fault, a correction that merely coincides with an effect or a hiccup is still that fault's. */
  function byStandingFault(last: Episode, next: Episode, after?: Episode): Episode | false {
    if (last.judgement.cause === next.judgement.cause) return byCause(last, next);
    if (!lieWithin(last, next, ADJOINING_MS)) return last.judgement.isWeak ? byOnset(last, next) : false;
    const isAmid = after?.judgement.cause === last.judgement.cause && lieWithin(next, after, ADJOINING_MS);
    if (isAmid && isPassing(next) && !isPassing(last) && !last.judgement.isWeak) return last;
    const isSameEffect = last.judgement.cause === 'effect-in-flight' && next.judgement.cause === 'speed-mismatch';
    return isSameEffect ? next : byOnset(last, next);
  }
  /** The first correction of a standing fault often shows too little to name it. */
  function byOnset(last: Episode, next: Episode): Episode | false {
    const isOnset = last.judgement.isWeak && !next.judgement.isWeak && !isPassing(next);
    return !!isOnset && lieWithin(last, next, file.thresholdsOn(next.map).episodeGapMs) && next;
  }
  return folded(folded(folded(episodes.sort(byStart), byCause), byStandingFault), byCause);
}

function episodeOfDispute(dispute: Dispute, offences: JudgedOffence[], file: SessionFile): Episode {
  const { start, end, peak, place, map, corrections } = dispute;
  const culprits = offences.filter((judged) => explains(judged, dispute));
  const rank = ({ offence, judgement }: JudgedOffence): number =>
    judgement.strength - OFFENCE_ORDER.indexOf(offence.type);
  const judgement = judgeDispute(dispute, file, culprits.length > 0 ? best(culprits, rank).judgement : undefined);
  return { kind: corrections > 0 ? 'pull-back' : 'divergence', start, end, peak, place, map, corrections, judgement };
}

function episodeOfOffence({ offence, judgement }: JudgedOffence): Episode {
  const { start, end, peak, place, map, type, isAccepted } = offence;
  const kind = type === 'off-map' ? 'out-of-bounds' : isAccepted ? 'illegal-move' : 'divergence';
  return { kind, start, end, peak, place, map, corrections: 0, judgement };
}

function episodesOfNotes(file: SessionFile): Episode[] {
  const notes = file.ownWindows.flatMap(({ summary }) => summary.notes ?? []).sort(byStart);
  return [...new Set(notes.map(({ kind, key }) => `${kind} ${key}`))].flatMap((group) => {
    const episodes = notes
      .filter(({ kind, key }) => `${kind} ${key}` === group)
      .map(({ kind, key = 'note', start, end, peak, place, map, cause, summary, strength, evidence }) => {
        const judgement = { cause, summary, strength, ...evidence };
        return { kind, key, start, end, peak, place, map, corrections: 0, judgement };
      });
    const belongs = (_: Episode, next: Episode, run: Episode[]): boolean =>
      run.slice(-50).some(({ end }) => next.start - end <= file.thresholdsOn(next.map).recurrenceGapMs);
    return runsOf<Episode>(episodes, belongs).map((run) => joined(run));
  });
}

/** Whoever plainly jumps has also jumped where an effect or a skill only happened to be near an error as large. */
function joinToJumps(episode: Episode, all: readonly Episode[], file: SessionFile): void {
  const { cause, facts } = episode.judgement;
  const { jumpTiles, episodeGapMs } = file.thresholdsOn(episode.map);
  if ((cause !== 'speed-mismatch' && cause !== 'unknown') || !(Number(facts.largestCorrectionTiles) > 2 * jumpTiles))
    return;
  const jump = all.find(
    (other) => other.judgement.cause === 'teleport-hack' && lieWithin(other, episode, episodeGapMs),
  );
  if (jump) episode.judgement = jump.judgement;
}

/** A finding belongs to the chapter in which it begins, so what reaches back into another begins at the edge. */
function cutTo(range: TimeRange, episode: Episode): Episode {
  const start = Math.min(Math.max(episode.start, range.start), range.end - 0.001);
  const isInside = episode.start >= range.start && episode.start < range.end;
  return isInside ? episode : { ...episode, start, end: Math.max(start, episode.end) };
}

/** The session's pull-backs never overlap, and between them hold every correction. */
export function episodesOf(file: SessionFile): Episode[] {
  const disputes = file.windows.flatMap(({ summary }) => summary.disputes ?? []);
  // While the two sides mean different places, nothing that the positions seem to show is the player's doing.
  const garbled = disputes.filter(({ mismatch }) => mismatch?.isFirm);
  const garblingOf = (symptom: Located): Dispute | undefined =>
    garbled.find(({ run }) => lieWithin(run, symptom, file.thresholdsOn(symptom.map).episodeGapMs));
  const measured = offencesOf(file).filter(({ offence }) => offence.type === 'off-map' || !garblingOf(offence));
  const corrected = disputes.filter(({ corrections }) => corrections > 0).sort(byStart);
  const storms = stormsOf(corrected, (dispute) => {
    const earlier = measured.filter(({ offence }) => offence.start <= dispute.start);
    return isAccusation(episodeOfDispute(dispute, earlier, file));
  });
  const offences = measured.filter(({ offence }) => !isStormsDoing(offence, storms));
  const uncorrected = disputes.filter(
    (dispute) => dispute.corrections === 0 && !corrected.some((other) => lieWithin(dispute, other, ADJOINING_MS)),
  );
  const told = [...corrected, ...uncorrected];
  const isTold = (judged: JudgedOffence): boolean =>
    told.some((dispute) => explains(judged, dispute)) ||
    offences.some(
      ({ offence }) =>
        offence.type === 'clock' && judged.offence.type === 'speed' && lieWithin(offence, judged.offence, 0),
    );
  const own = new Set(
    file.ownWindows.flatMap(({ summary }) => [...(summary.disputes ?? []), ...(summary.offences ?? [])]),
  );
  const ofDisputes = told
    .filter((dispute) => own.has(dispute))
    .map((dispute) => {
      const episode = episodeOfDispute(dispute, offences, file);
      if (!isAccusation(episode)) return episode;
      const mismatch = garblingOf(dispute)?.mismatch;
      if (mismatch) return { ...episode, judgement: coordinateBug(mismatch, dispute) };
      const storm = offences.some((judged) => explains(judged, dispute))
        ? undefined
        : stormAt(storms, dispute.start, episode.judgement.cause === 'speed-hack');
      return storm ? { ...episode, judgement: judgeLag(storm.onset, file) } : episode;
    });
  for (const episode of ofDisputes) joinToJumps(episode, ofDisputes, file);
  const ofOffences = offences.filter((judged) => own.has(judged.offence) && !isTold(judged)).map(episodeOfOffence);

  for (const episode of ofOffences.filter(({ kind }) => kind === 'out-of-bounds')) {
    const bug = ofDisputes.find(
      (other) => verdictOfCause(other.judgement.cause) === 'bug' && lieWithin(other, episode, ADJOINING_MS),
    );
    if (bug && episode.judgement.cause === 'unknown') episode.judgement = bug.judgement;
  }
  const all = [...ofDisputes, ...ofOffences];
  const kinds = [...new Set(all.map(({ kind }) => kind))];
  return [
    ...kinds.flatMap((kind) =>
      stitched(
        all.filter((episode) => episode.kind === kind),
        file,
      ),
    ),
    ...episodesOfNotes(file),
  ].map((episode) => cutTo(file.range, episode));
}
