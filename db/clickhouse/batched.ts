import type { StreamKey } from '@/lib/model/stream';

const MAX_STREAMS_PER_QUERY = 100;

interface Waiting<Request, Answer> {
  request: Request;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/**
 * Joins the requests that are made together into one load, because a round trip costs far more than a row.
 * No load names a stream twice.
 */
export function batched<Request extends { stream: StreamKey }, Answer>(
  load: (requests: Request[]) => Promise<Answer[]>,
): (request: Request) => Promise<Answer> {
  let groups: Map<StreamKey, Waiting<Request, Answer>>[] = [];

  function loadAll(): void {
    for (const group of groups) {
      const waiting = [...group.values()];
      load(waiting.map(({ request }) => request)).then(
        (answers) => {
          for (const [place, { resolve }] of waiting.entries()) resolve(answers[place]);
        },
        (error) => {
          for (const { reject } of waiting) reject(error);
        },
      );
    }
    groups = [];
  }

  return (request) =>
    new Promise((resolve, reject) => {
      if (groups.length === 0) setImmediate(loadAll);
      let group = groups.find((other) => other.size < MAX_STREAMS_PER_QUERY && !other.has(request.stream));
      if (!group) {
        group = new Map();
        groups.push(group);
      }
      group.set(request.stream, { request, resolve, reject });
    });
}

/** Sorts the rows of one load back to its requests. */
export function rowsByRequest<Row extends { stream: StreamKey }>(
  requests: { stream: StreamKey }[],
  rows: Row[],
): Omit<Row, 'stream'>[][] {
  const byStream = new Map(requests.map(({ stream }) => [stream, [] as Omit<Row, 'stream'>[]]));
  for (const { stream, ...row } of rows) byStream.get(stream)?.push(row);
  return [...byStream.values()];
}
