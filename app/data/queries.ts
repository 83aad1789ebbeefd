import {
  keepPreviousData,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from '@tanstack/react-query';
import { useState } from 'react';
import type { Page } from '@/lib/model/page';
import { ApiError, api } from './api';
import { withQuery } from './links';

export function createQueryClient(): QueryClient {
  const isRefusal = (error: Error): boolean => error instanceof ApiError && error.status >= 400 && error.status < 500;
  return new QueryClient({
    defaultOptions: {
      // The collector is often on this machine, so it may answer while the browser says that it is offline.
      queries: {
        networkMode: 'always',
        staleTime: 1000,
        retry: (failures, error) => failures < 1 && !isRefusal(error),
      },
      mutations: { networkMode: 'always' },
    },
  });
}

export interface ReadOptions {
  refetchMs?: number;
  /** Shows the last answer while that for another query loads. */
  keepPrevious?: boolean;
}

/** Reads a route under the key `[path, query]`. With no path it waits. */
export function useApi<Data>(
  path: string | undefined,
  query: object = {},
  options: ReadOptions = {},
): UseQueryResult<Data> {
  return useQuery<Data>({
    queryKey: [path, query],
    queryFn: ({ signal }) => api.get<Data>(path ?? '', query, signal),
    enabled: path !== undefined,
    refetchInterval: options.refetchMs,
    placeholderData: options.keepPrevious ? keepPreviousData : undefined,
  });
}

/** Gives a function that reads again every query whose path begins with one of those given. */
function useRefresh(): (...paths: string[]) => Promise<void> {
  const client = useQueryClient();
  return (...paths) =>
    client.invalidateQueries({
      predicate: ({ queryKey }) => paths.some((path) => String(queryKey[0]).startsWith(path)),
    });
}

/** A change, after which the queries below `stalePaths` are read again. */
export function useAction<Input = void, Result = unknown>(
  act: (input: Input) => Promise<Result>,
  stalePaths: string[] = [],
): UseMutationResult<Result, Error, Input> {
  const refresh = useRefresh();
  return useMutation({ mutationFn: act, onSuccess: () => refresh(...stalePaths) });
}

export interface Paged<Item> {
  items: Item[] | undefined;
  error: Error | null;
  pageNumber: number;
  toNext?(): void;
  toPrevious?(): void;
  refetch(): unknown;
}

/** One page at a time of a `{ items, next }` route. Another query starts again at the first page. */
export function usePaged<Item>(path: string, query: object = {}, options: ReadOptions = {}): Paged<Item> {
  const list = withQuery(path, query);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  const cursors = trail.list === list ? trail.cursors : [];
  const { data, error, refetch, isPlaceholderData } = useApi<Page<Item>>(
    path,
    { limit: 50, ...query, cursor: cursors.at(-1) },
    { keepPrevious: true, ...options },
  );
  const next = data?.next;
  const toNext = (cursor: string): void => {
    if (!isPlaceholderData) setTrail({ list, cursors: [...cursors, cursor] });
  };
  return {
    items: data?.items,
    error,
    refetch,
    pageNumber: cursors.length + 1,
    toNext: next ? () => toNext(next) : undefined,
    toPrevious: cursors.length > 0 ? () => setTrail({ list, cursors: cursors.slice(0, -1) }) : undefined,
  };
}
