import type { ErrorCode } from '@/lib/model/errors';
import { links, withQuery } from './links';

export class ApiError extends Error {
  constructor(
    message: string,
    readonly code: ErrorCode | 'internal' | 'unreachable',
    /** 0 when the collector did not answer. */
    readonly status: number,
  ) {
    super(message);
  }
}

export function goToLogin(): void {
  if (location.pathname !== '/login') location.assign(links.login(location.pathname + location.search));
}

/** `path` is below `/api/v1`. Encode any id in it with `encodeURIComponent`. */
export function apiUrl(path: string, query?: object): string {
  return withQuery(`/api/v1${path}`, query);
}

/** For bodies and answers that are not JSON. It throws an `ApiError` unless the answer is a success. */
export async function apiFetch(path: string, init: RequestInit & { query?: object } = {}): Promise<Response> {
  const response = await fetch(apiUrl(path, init.query), init).catch((error) => {
    if (init.signal?.aborted) throw error;
    throw new ApiError('the collector does not answer. Check that it is running.', 'unreachable', 0);
  });
  if (response.ok) return response;
  if (response.status === 401) goToLogin();
  // A proxy in between may answer with a page of its own.
  const { error = `the collector answered ${response.status}`, code = 'internal' } = await response
    .json()
    .catch(() => ({}));
  throw new ApiError(error, code, response.status);
}

async function send<Result>(method: string, path: string, body?: unknown): Promise<Result> {
  const response = await apiFetch(path, {
    method,
    ...(body !== undefined && { headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) }),
  });
  return response.status === 204 ? (undefined as Result) : response.json();
}

export const api = {
  get: async <Result>(path: string, query?: object, signal?: AbortSignal): Promise<Result> =>
    (await apiFetch(path, { query, signal })).json(),
  post: <Result>(path: string, body?: unknown): Promise<Result> => send('POST', path, body),
  put: <Result>(path: string, body?: unknown): Promise<Result> => send('PUT', path, body),
  patch: <Result>(path: string, body?: unknown): Promise<Result> => send('PATCH', path, body),
  delete: <Result = void>(path: string, body?: unknown): Promise<Result> => send('DELETE', path, body),
};
