import { messageOf, UserError } from '../model/errors';
import type { GameEvent, Rejection } from '../model/events';
import { MAX_BATCH_EVENTS, MAX_BATCH_STREAMS, MAX_ID_LENGTH, MAX_LINE_BYTES } from '../model/limits';
import { kindOfStream, type StreamKey, streamOfEvent } from '../model/stream';
import { findEventError } from '../model/validate-event';
import { type BatchEntry, BatchWriter, readBatch } from '../wire/batch';
import { WireError } from '../wire/bytes';
import { jsonOfRow, layoutOfKind, SAMPLE_LAYOUTS, TIME_OF_UNTIMED } from '../wire/event-rows';
import { Field, ROW_STRIDE, RowKind, Rows } from '../wire/rows';
import { countOfSegment, decodeSegment, encodeSegment } from '../wire/segment';
import { type CheckedBatch, lineTooLong, tooManyStreams } from './event-intake';
import { type Extent, extentOfRows, packExtents } from './extents';

const scratch = new Rows(1024);
const textEncoder = new TextEncoder();

/**
 * Holds a batch in the compact encoding to the same rules as NDJSON. An event's "line" is its place in the
 * batch. A batch with nothing to reject is kept as it came.
 */
export function checkCompactBatch(body: Uint8Array): CheckedBatch {
  try {
    const entries = readBatch(body, MAX_BATCH_STREAMS + 1);
    if (entries.length > MAX_BATCH_STREAMS) throw tooManyStreams();
    const eventCount = entries.reduce((sum, { segment }) => sum + countOfSegment(segment), 0);
    if (eventCount > MAX_BATCH_EVENTS) {
      throw new UserError('too-large', `the batch holds ${eventCount} events, over the limit of ${MAX_BATCH_EVENTS}`);
    }
    const rejected: Rejection[] = [];
    const extents: Extent[] = [];
    let firstLine = 1;
    const kept = entries.map((entry) => {
      const checked = checkEntry(entry, firstLine, rejected);
      firstLine += scratch.length;
      extents.push(extentOfRows(scratch));
      return checked;
    });
    const result = { accepted: eventCount - rejected.length, rejected };
    if (rejected.length === 0) return { body, result, extents: packExtents(extents) };
    const writer = new BatchWriter();
    for (const entry of kept) writer.addEntry(entry);
    return { body: writer.finish(), result };
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    throw new UserError('bad-input', `the body is not a batch in the compact encoding: ${error.message}`);
  }
}

function checkEntry(entry: BatchEntry, firstLine: number, rejected: Rejection[]): BatchEntry {
  const { stream, segment } = entry;
  scratch.clear();
  decodeSegment(segment, scratch);
  const sampleKinds = sampleKindsOf(stream);
  const hasTexts = scratch.texts.size > 0;
  let bad: Set<number> | undefined;
  for (let index = 0; index < scratch.length; index++) {
    const isPlain = sampleKinds & (1 << scratch.kind(index)) && !(hasTexts && scratch.texts.has(index));
    if (isPlain && hasSampleFields(scratch, index)) continue;
    const error = findRowError(scratch, index, stream, sampleKinds);
    if (!error) continue;
    bad ??= new Set();
    bad.add(index);
    rejected.push({ line: firstLine + index, error });
  }
  if (!bad) return entry;
  return { stream, segment: encodeSegment(scratch.filter((index) => !bad.has(index))).slice() };
}

/** A bit for each kind of sample that may stand in the stream. */
function sampleKindsOf(stream: StreamKey): number {
  // A key is decoded from UTF-8, so of the rules for an id only the length can fail.
  const length = stream.length - 1;
  if (length === 0 || length > MAX_ID_LENGTH) return 0;
  const streamKind = kindOfStream(stream);
  return SAMPLE_LAYOUTS.reduce((bits, { owner, kind }) => (owner === streamKind ? bits | (1 << kind) : bits), 0);
}

/** The fields that the kind needs are there, and none that it has no name for. */
function hasSampleFields({ values }: Rows, index: number): boolean {
  const offset = index * ROW_STRIDE;
  const kind = values[offset];
  if (kind !== RowKind.Tick && (Number.isNaN(values[offset + Field.Col]) || Number.isNaN(values[offset + Field.Row]))) {
    return false;
  }
  if (kind === RowKind.Claim) {
    return Number.isNaN(values[offset + Field.ExpectedCol]) === Number.isNaN(values[offset + Field.ExpectedRow]);
  }
  for (let field = kind === RowKind.Pos ? Field.ClientFrame : Field.Row; field < ROW_STRIDE; field++) {
    if (!Number.isNaN(values[offset + field])) return false;
  }
  return true;
}

function findRowError(rows: Rows, index: number, stream: StreamKey, sampleKinds: number): string | undefined {
  const kind = rows.kind(index);
  const text = rows.texts.get(index);
  if (text !== undefined) {
    const byteLength = text.length * 3 > MAX_LINE_BYTES ? textEncoder.encode(text).length : 0;
    if (byteLength > MAX_LINE_BYTES) return lineTooLong(byteLength);
    if (!/^\{[^\r\n]+$/.test(text)) return 'its text must be a JSON object on one line';
  }
  try {
    if (kind === RowKind.Event) return findTextRowError(rows, index, stream);
    const { type, owner, columns } = layoutOfKind(kind);
    const error = findEventError(JSON.parse(jsonOfRow(rows, index, stream)));
    if (error) return error;
    if (!(sampleKinds & (1 << kind))) return `${type}: it must be in the stream of its ${owner}`;
    if (!hasSampleFields(rows, index)) return `${type}: it has a column that this type does not use`;
    const inColumns = ['type', 't', owner, ...columns.keys(), ...(kind === RowKind.Claim ? ['expected'] : [])];
    const repeated = inColumns.find((name) => Object.hasOwn(rows.json(index) ?? {}, name));
    return repeated && `${type}: "${repeated}" must be in its column, not in the text`;
  } catch (error) {
    return `not valid JSON: ${messageOf(error)}`;
  }
}

function findTextRowError(rows: Rows, index: number, stream: StreamKey): string | undefined {
  const event = rows.event(index) as GameEvent;
  const error = findEventError(event);
  if (error) return error;
  if (streamOfEvent(event) !== stream) return `${event.type}: it is in another stream than the one that it names`;
  const isTimed =
    rows.time(index) === (event.t ?? TIME_OF_UNTIMED) && Object.is(rows.get(index, Field.Seq), event.seq ?? NaN);
  return isTimed ? undefined : `${event.type}: "t" and "seq" must equal their columns`;
}
