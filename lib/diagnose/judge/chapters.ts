/** A long session is judged in chapters, so that a week of it takes no more memory than an evening. */
import type { JoinEvent } from '../../model/events';
import { minuteOf } from '../windows';

export const CHAPTER_MINUTES = 120;
/** Causes look this far round a chapter. */
export const MINUTES_BEFORE_CHAPTER = 20;
export const MINUTES_AFTER_CHAPTER = 6;
/** Events may be stamped a little before their `join`. */
const MINUTES_BEFORE_JOIN = 5;

/** Chapters count from the `join`, so that most sessions have only one. */
export function firstMinuteOfChapters(join: JoinEvent | null): number {
  return join ? minuteOf(join.t) - MINUTES_BEFORE_JOIN : 0;
}

/** The first minute of the chapter that holds `minute`. */
export function chapterOf(minute: number, join: JoinEvent | null): number {
  const origin = firstMinuteOfChapters(join);
  return origin + Math.floor((minute - origin) / CHAPTER_MINUTES) * CHAPTER_MINUTES;
}
