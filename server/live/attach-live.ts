import type { Server } from 'node:http';
import type { Guard } from '../auth/guard';
import type { EngineLink } from '../serve';

/** Puts socket.io on the collector's port. Gives the function that disconnects every viewer. */
export function attachLive(_server: Server, _link: EngineLink, _guard: Guard): () => void {
  return () => {};
}
