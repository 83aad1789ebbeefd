/**
 * One column of numbers, losslessly. Where a scale turns every value into an integer and back exactly,
 * the column is differences of those integers as varints; otherwise it is the raw doubles.
 */
import { type ByteReader, type ByteWriter, MAX_VARINT_BYTES, WireError } from './bytes';

const Encoding = { Constant: 0, Doubles: 1, FirstDifferences: 2, SecondDifferences: 3, Line: 4 } as const;

const MAX_POWER_OF_TWO = 40;
const MAX_POWER_OF_TEN = 9;
/** A scale's code is its index here. */
const SCALES = [
  ...Array.from({ length: MAX_POWER_OF_TWO + 1 }, (_, power) => 2 ** power),
  ...Array.from({ length: MAX_POWER_OF_TEN }, (_, power) => Number(`1e${power + 1}`)),
];
const FIRST_DECIMAL_CODE = MAX_POWER_OF_TWO + 1;
const NO_SCALE = -1;

/** A second difference can be four times this, and its zigzag twice that, which a double still holds. */
const MAX_INTEGER = 2 ** 49;

let scratch = new Float64Array(1024);

function scratchFor(count: number): Float64Array {
  if (scratch.length < count) scratch = new Float64Array(count * 2);
  return scratch;
}

export function writeColumn(writer: ByteWriter, values: Float64Array, count: number): void {
  writer.reserve(2 + count * MAX_VARINT_BYTES);
  const code = findScale(values, count);
  if (code !== NO_SCALE) {
    writeIntegers(writer, code, count);
  } else if (isConstant(values, count)) {
    writer.byte(Encoding.Constant);
    writer.double(values[0]);
  } else {
    writer.byte(Encoding.Doubles);
    for (let index = 0; index < count; index++) writer.double(values[index]);
  }
}

/** Writes the column's `count` values to `target`, at `offsets[i] + field`. */
export function readColumn(
  reader: ByteReader,
  target: Float64Array,
  offsets: Int32Array,
  field: number,
  count: number,
): void {
  const encoding = reader.byte();
  if (encoding === Encoding.Constant || encoding === Encoding.Doubles) {
    let value = 0;
    for (let index = 0; index < count; index++) {
      if (index === 0 || encoding === Encoding.Doubles) value = reader.double();
      if (!Number.isFinite(value)) throw new WireError(`expected a finite number in a column, found ${value}`);
      target[offsets[index] + field] = value;
    }
    return;
  }
  if (encoding > Encoding.Line) {
    throw new WireError(`expected a column encoding from 0 to ${Encoding.Line}, found ${encoding}`);
  }
  const code = reader.byte();
  if (code >= SCALES.length) throw new WireError(`expected a scale below ${SCALES.length}, found ${code}`);
  const scale = SCALES[code];
  const stored = scratchFor(count);
  reader.signedRun(stored, encoding === Encoding.Line ? Math.min(count, 2) : count);
  let integer = stored[0];
  target[offsets[0] + field] = integer / scale;
  // A loop for each encoding, since this is the collector's hottest code.
  if (encoding === Encoding.Line) {
    const difference = stored[1];
    for (let index = 1; index < count; index++) {
      integer += difference;
      target[offsets[index] + field] = integer / scale;
    }
  } else if (encoding === Encoding.FirstDifferences) {
    for (let index = 1; index < count; index++) {
      integer += stored[index];
      target[offsets[index] + field] = integer / scale;
    }
  } else {
    for (let index = 1, difference = 0; index < count; index++) {
      difference += stored[index];
      integer += difference;
      target[offsets[index] + field] = integer / scale;
    }
  }
}

function isConstant(values: Float64Array, count: number): boolean {
  for (let index = 1; index < count; index++) if (!Object.is(values[index], values[0])) return false;
  return true;
}

/** Gives the code of a scale that holds every value, and leaves the scaled values in the scratch. */
function findScale(values: Float64Array, count: number): number {
  const binary = findScaleAmong(values, count, 0, MAX_POWER_OF_TWO);
  return binary === NO_SCALE ? findScaleAmong(values, count, FIRST_DECIMAL_CODE, SCALES.length - 1) : binary;
}

function findScaleAmong(values: Float64Array, count: number, firstCode: number, lastCode: number): number {
  const integers = scratchFor(count);
  let code = firstCode;
  let scale = SCALES[code];
  for (let index = 0; index < count; index++) {
    const value = values[index];
    const integer = Math.floor(value * scale + 0.5);
    if (Math.abs(integer) > MAX_INTEGER) return NO_SCALE;
    if (integer / scale === value) {
      // An integer has no negative zero.
      if (value === 0 && 1 / value < 0) return NO_SCALE;
      integers[index] = integer;
      continue;
    }
    if (lastCode === MAX_POWER_OF_TWO && !Number.isInteger(value * SCALES[lastCode])) return NO_SCALE;
    do {
      if (++code > lastCode) return NO_SCALE;
      scale = SCALES[code];
    } while (Math.floor(value * scale + 0.5) / scale !== value);
    index = -1;
  }
  return code;
}

/** Turns the integers in the scratch into their differences, in place, and writes them. */
function writeIntegers(writer: ByteWriter, code: number, count: number): void {
  const integers = scratch;
  // Steady motion makes second differences small; noise, such as a ping, makes them larger.
  let firstSize = 0;
  let secondSize = 0;
  for (let index = count - 1; index > 0; index--) {
    const difference = integers[index] - integers[index - 1];
    if (index < count - 1) secondSize += Math.abs(integers[index + 1] - difference);
    if (index > 1) firstSize += Math.abs(difference);
    integers[index] = difference;
  }
  if (secondSize === 0) writer.byte(Encoding.Line);
  else if (secondSize >= firstSize) writer.byte(Encoding.FirstDifferences);
  else {
    writer.byte(Encoding.SecondDifferences);
    for (let index = count - 1; index > 1; index--) integers[index] -= integers[index - 1];
  }
  writer.byte(code);
  writer.signedRun(integers, secondSize === 0 ? Math.min(count, 2) : count);
}
