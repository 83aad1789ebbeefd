import { format } from 'd3';

/** Stands for a value that is not known. It must never be shown as zero. */
export const NO_VALUE = '–';

type Maybe = number | null | undefined;

export function formatCount(value: Maybe): string {
  return value == null ? NO_VALUE : format(',d')(value);
}

/** About three significant digits, unless `decimals` is given. */
export function formatNumber(value: Maybe, decimals?: number): string {
  if (value == null) return NO_VALUE;
  if (!Number.isFinite(value)) return String(value);
  if (decimals !== undefined) return format(`,.${decimals}f`)(value);
  const size = Math.abs(value);
  return format(size >= 100 ? ',.0f' : size >= 1 ? '.3~r' : '.2~r')(value);
}

/** Takes a share from 0 to 1. */
export function formatPercent(share: Maybe): string {
  return share == null ? NO_VALUE : `${formatNumber(share * 100)}%`;
}

export function formatBytes(bytes: Maybe): string {
  if (bytes == null) return NO_VALUE;
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${formatNumber(bytes / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export function formatDuration(durationMs: Maybe): string {
  if (durationMs == null) return NO_VALUE;
  if (durationMs < 0) return `−${formatDuration(-durationMs)}`;
  if (durationMs < 999.5) return `${formatNumber(durationMs)} ms`;
  if (durationMs < 59_950) return `${format('.1~f')(durationMs / 1000)} s`;
  const pair = (count: number, size: number, large: string, small: string): string =>
    `${Math.floor(count / size)} ${large}${count % size === 0 ? '' : ` ${count % size} ${small}`}`;
  const seconds = Math.round(durationMs / 1000);
  if (seconds < 3600) return pair(seconds, 60, 'min', 's');
  const minutes = Math.round(seconds / 60);
  return minutes < 1440 ? pair(minutes, 60, 'h', 'min') : pair(Math.round(minutes / 60), 24, 'd', 'h');
}

export function formatPlace(col: number, row: number, decimals = 1): string {
  const round = format(`.${decimals}~f`);
  return `(${round(col)}, ${round(row)})`;
}
