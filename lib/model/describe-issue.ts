import type { z } from 'zod';
import { UserError } from './errors';

const MAX_QUOTED_LENGTH = 40;

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a finite number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

/** Turns a validation issue into a sentence that names the field, what it must be, and what it was. */
export function describeIssue(issue: z.core.$ZodIssue, input: unknown): string {
  if (issue.code === 'unrecognized_keys') return `"${[...issue.path, issue.keys[0]].join('.')}" is not a known field`;
  if (issue.path.length === 0) return issue.message;
  const field = `"${issue.path.join('.')}"`;
  const found = issue.path.reduce<unknown>(
    (parent, key) => (parent as Record<PropertyKey, unknown> | undefined)?.[key],
    input,
  );
  if (found === undefined) return `${field} is missing`;
  const quoted = typeof found === 'number' ? String(found) : JSON.stringify(found);
  const shown = quoted.length > MAX_QUOTED_LENGTH ? `${quoted.slice(0, MAX_QUOTED_LENGTH)}…` : quoted;
  return `${field} ${requirementOf(issue)}, found ${shown}`;
}

function requirementOf(issue: z.core.$ZodIssue): string {
  if (issue.message.startsWith('must')) return issue.message;
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}${unitOf(issue.origin)}`;
    case 'too_big':
      return `must be ${issue.inclusive ? 'at most' : 'below'} ${issue.maximum}${unitOf(issue.origin)}`;
    default:
      return `is not valid (${issue.message})`;
  }
}

function unitOf(origin: string): string {
  if (origin === 'string') return ' characters';
  return origin === 'array' ? ' items' : '';
}

/** Gives the parsed input, or refuses it with the first thing that is wrong. */
export function validate<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input);
  if (error) throw new UserError('bad-input', describeIssue(error.issues[0], input));
  return data;
}
