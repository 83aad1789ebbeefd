import type { ReplaySource } from '@/lib/replay/source';
import { api, apiFetch } from '../data';

export async function fetchBytes(path: string, query: object, signal?: AbortSignal): Promise<Uint8Array> {
  return new Uint8Array(await (await apiFetch(path, { query, signal, priority: 'high' })).arrayBuffer());
}

export const httpSource: ReplaySource = {
  outline: (subject, t, signal) => api.get('/replay/outline', { ...subject, t }, signal),
  window: (subject, index, part, signal) => fetchBytes('/replay/window', { ...subject, index, part }, signal),
  stop: async (session, kind, t, direction, signal) =>
    (await api.get<{ t: number | null }>('/replay/stop', { session, kind, t, direction }, signal)).t,
};
