import { UserError } from '@/lib/model/errors';

const RETRY_AFTER_SECONDS = 5;

export function sqliteCodeOf(error: unknown): string {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' && code.startsWith('SQLITE_') ? code : '';
}

/** Turns the failures that an operator can mend into errors that say how. Others pass unchanged. */
export function explainSqliteError(error: unknown, path: string): unknown {
  const code = sqliteCodeOf(error);
  if (code === 'SQLITE_FULL' || code.startsWith('SQLITE_IOERR')) {
    const cause = code === 'SQLITE_FULL' ? 'is full' : `is full or failing (${code})`;
    const message = `the disk that holds ${path} ${cause}. Nothing stored is lost; free some space.`;
    return new UserError('unavailable', message, RETRY_AFTER_SECONDS);
  }
  if (/^SQLITE_(CANTOPEN|READONLY|PERM)/.test(code)) {
    const message = `cannot write to ${path}. Check its permissions, or choose another folder with --data.`;
    return new UserError('unavailable', message, RETRY_AFTER_SECONDS);
  }
  if (code === 'SQLITE_NOTADB' || code.startsWith('SQLITE_CORRUPT')) {
    return new UserError('unavailable', `${path} is damaged, or is not an Isotrace store. Restore it from a backup.`);
  }
  return error;
}
