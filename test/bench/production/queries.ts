import { windowIndexAt } from '@/lib/replay/window';

/** Milliseconds until the whole answer has arrived. */
export async function timeRequest(url, path) {
  const startedAt = performance.now();
  const response = await fetch(`${url}/api/v1${path}`);
  const body = await response.arrayBuffer();
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${Buffer.from(body)}`);
  return performance.now() - startedAt;
}

/** What the replay asks for when it opens a session at a moment. */
export function replayPaths(session, t) {
  const window = `/replay/window?session=${session}&index=${windowIndexAt(t)}`;
  return {
    outline: `/replay/outline?session=${session}&t=${t}`,
    own: `${window}&part=own`,
    near: `${window}&part=near`,
  };
}
