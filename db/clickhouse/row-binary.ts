/** ClickHouse's RowBinary format, which carries chunks and doubles exactly. */
import { ByteReader, ByteWriter, MAX_VARINT_BYTES } from '@/lib/wire/bytes';
import { Sql, sql } from './sql';

const INTEGER_BYTES = { UInt8: 1, UInt16: 2, UInt32: 4, UInt64: 8 } as const;

export type ColumnType = keyof typeof INTEGER_BYTES | 'Float64' | 'String' | 'Array(String)' | 'Array(Float64)';

/** A missing value is written as the type's empty one. */
function writeValue(writer: ByteWriter, type: ColumnType, value: unknown): void {
  writer.reserve(MAX_VARINT_BYTES);
  if (type === 'String') {
    if (value instanceof Uint8Array) writer.block(value);
    else writer.text((value as string | null | undefined) ?? '');
  } else if (type === 'Float64') writer.double((value as number | null | undefined) ?? 0);
  else if (type === 'Array(String)' || type === 'Array(Float64)') {
    writer.varint((value as unknown[]).length);
    for (const item of value as unknown[]) writeValue(writer, type === 'Array(String)' ? 'String' : 'Float64', item);
  } else {
    let rest = (value as number | null | undefined) ?? 0;
    for (let count = 0; count < INTEGER_BYTES[type]; count++, rest = Math.floor(rest / 256)) writer.byte(rest % 256);
  }
}

export function encodeRows(columns: Record<string, ColumnType>, rows: Record<string, unknown>[]): Uint8Array {
  const writer = new ByteWriter();
  const entries = Object.entries(columns);
  for (const row of rows) for (const [name, type] of entries) writeValue(writer, type, row[name]);
  return writer.written();
}

/** One expression of a SELECT, and how to read it. A plain string is SQL, so it must be a constant. */
export interface Selected<Value> {
  expression: Sql;
  read(reader: ByteReader): Value;
}

export type Selection = Record<string, Selected<unknown>>;
export type RowOf<Shape extends Selection> = { [Name in keyof Shape]: ReturnType<Shape[Name]['read']> };

export function number(expression: string | Sql): Selected<number> {
  const inner = expression instanceof Sql ? expression : new Sql(expression);
  return { expression: sql`toFloat64(${inner})`, read: (reader) => reader.double() };
}

export function text(expression: string): Selected<string> {
  return { expression: new Sql(expression), read: (reader) => reader.text() };
}

export function bytes(expression: string): Selected<Uint8Array> {
  // A copy, because a view would take the whole answer along to another thread.
  return { expression: new Sql(expression), read: (reader) => new Uint8Array(reader.block()) };
}

export function texts(expression: string): Selected<string[]> {
  const read = (reader: ByteReader): string[] => Array.from({ length: reader.varint() }, () => reader.text());
  return { expression: new Sql(expression), read };
}

export function decodeRows<Shape extends Selection>(shape: Shape, body: Uint8Array): RowOf<Shape>[] {
  const reader = new ByteReader(body);
  const entries = Object.entries(shape);
  const rows: RowOf<Shape>[] = [];
  while (reader.remaining > 0) {
    const row: Record<string, unknown> = {};
    for (const [name, { read }] of entries) row[name] = read(reader);
    rows.push(row as RowOf<Shape>);
  }
  return rows;
}
