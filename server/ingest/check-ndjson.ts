import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { type CheckedBatch, EventIntake } from '@/lib/intake/event-intake';
import { UserError } from '@/lib/model/errors';
import { MAX_BATCH_EVENTS } from '@/lib/model/limits';

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
/** Some milliseconds of parsing. */
const LINES_PER_TURN = 4096;

/** Parses a body of NDJSON, and lets other requests in while it does. */
export async function checkNdjson(body: Buffer): Promise<CheckedBatch> {
  const intake = new EventIntake();
  for (let start = 0, line = 1; start < body.length; line++) {
    const lineFeed = body.indexOf(LINE_FEED, start);
    const next = lineFeed < 0 ? body.length : lineFeed;
    const end = next > start && body[next - 1] === CARRIAGE_RETURN ? next - 1 : next;
    intake.addLine(body, line, start, end);
    start = next + 1;
    if (intake.accepted + intake.rejected.length > MAX_BATCH_EVENTS) {
      throw new UserError('too-large', `the batch holds more events than the limit of ${MAX_BATCH_EVENTS}`);
    }
    if (line % LINES_PER_TURN === 0) await yieldToOthers();
  }
  return intake.finish();
}
