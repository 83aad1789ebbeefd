import { readOwner, sendToOwner } from '@/server/engine/control';
import type { EngineServices } from '@/server/engine/engine';
import { remoteServices } from '@/server/engine/remote';

/** The engine of a `serve` that runs as its own process, reached as a command would reach it. */
export function engineServing(dataDir) {
  const owner = readOwner(dataDir);
  return remoteServices<EngineServices>((call) => sendToOwner(owner, call));
}
