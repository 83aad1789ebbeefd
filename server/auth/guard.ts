import type { IncomingMessage, ServerResponse } from 'node:http';
import type { EngineLink } from '../serve';

/**
 * What a route or socket event asks of its caller. `read` is any view of recorded data, `edit` an
 * engineer's changes (maps, imports, bookmarks, problems, alerts), and `review` a GM's cases.
 */
export type Access = 'public' | 'ingest' | 'read' | 'edit' | 'review' | 'admin';

export interface Caller {
  /** For the record of who did a thing. */
  name: string;
}

export interface Guard {
  /** Runs first for every request, the dashboard's files included. It throws a `UserError` to refuse. */
  admit(request: IncomingMessage, response?: ServerResponse): Promise<void>;
  /** It throws a `UserError` to refuse. */
  authorize(request: IncomingMessage, access: Access): Promise<Caller>;
}

export async function createGuard(_link: EngineLink): Promise<Guard> {
  return { admit: async () => {}, authorize: async () => ({ name: 'local' }) };
}
