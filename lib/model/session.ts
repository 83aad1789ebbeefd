import type { JoinEvent, Role } from './events';
import type { PageQuery } from './page';

/** One moving thing's stay on one server. What `join` tells is `null` until that event arrives. */
export interface Session {
  id: string;
  /** The same as `id`, under the name that events and findings use. */
  session: string;
  player: string | null;
  name: string | null;
  server: string | null;
  /** The map that it joined on. A `map` effect may move it later. */
  map: string | null;
  instance: string | null;
  role: Role;
  /** The server's build when the session began. */
  build: string | null;
  join: JoinEvent | null;
  /** The times of its first and last event. */
  start: number;
  end: number;
  /** It sent `leave`, or its server stopped or started again. */
  closed: boolean;
  /** It is open, and its server has reported lately. */
  live: boolean;
  corrections: number;
}

export interface SessionQuery extends PageQuery {
  /** Part of a session id, player id or name, in any case. */
  search?: string;
  session?: string;
  player?: string;
  server?: string;
  map?: string;
  role?: Role;
  live?: boolean;
  /** Only sessions that overlap this time. */
  start?: number;
  end?: number;
}
