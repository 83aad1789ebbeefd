export const USER_ROLES = ['viewer', 'engineer', 'gm', 'admin'] as const;
export type UserRole = (typeof USER_ROLES)[number];

export const TOKEN_SCOPES = ['ingest', 'read'] as const;
export type TokenScope = (typeof TOKEN_SCOPES)[number];

/**
 * What a route or socket event asks of its caller. `read` is any view of recorded data, and `compute` a POST
 * that stores nothing. `edit` is an engineer's changes (maps, imports, bookmarks, problems, alerts), `review`
 * a GM's cases, and `account` a user's own password.
 */
export type Access = 'public' | 'ingest' | 'read' | 'compute' | 'account' | 'edit' | 'review' | 'admin';

export const ACCESS_BY_ROLE: Record<UserRole, readonly Access[]> = {
  viewer: ['read', 'compute', 'account'],
  engineer: ['read', 'compute', 'account', 'edit'],
  gm: ['read', 'compute', 'account', 'review'],
  admin: ['read', 'compute', 'account', 'edit', 'review', 'admin'],
};

export const ACCESS_BY_SCOPE: Record<TokenScope, readonly Access[]> = {
  ingest: ['ingest'],
  read: ['read', 'compute'],
};

/** Who acted, in the records of a collector that has no users. No user may take this name. */
export const LOCAL_NAME = 'local';

export const MIN_PASSWORD_LENGTH = 8;
export const MAX_PASSWORD_LENGTH = 1024;

export interface User {
  name: string;
  role: UserRole;
  createdAt: number;
  lastLoginAt: number | null;
}

/** What is known of a token. Its secret is shown once, and only a hash of it is kept. */
export interface Token {
  id: number;
  name: string;
  scope: TokenScope;
  /** The secret's last characters, by which to recognise it in a game server's configuration. */
  ending: string;
  createdAt: number;
  createdBy: string;
  lastUsedAt: number | null;
  revokedAt: number | null;
}

export interface NewToken {
  token: Token;
  secret: string;
}

/** The caller, as the dashboard needs to know it. */
export interface Identity {
  /** Nothing can be read until the caller signs in. */
  needsLogin: boolean;
  /** Without one, nobody can sign in, and an admin must be added by command. */
  hasUsers: boolean;
  user: Pick<User, 'name' | 'role'> | null;
  can: Access[];
  ingestNeedsToken: boolean;
}

export function rolesWith(access: Access): UserRole[] {
  return USER_ROLES.filter((role) => ACCESS_BY_ROLE[role].includes(access));
}

/** Names that differ only in case or in their Unicode form belong to one user. */
export function keyOfUser(name: string): string {
  return name.trim().normalize('NFKC').toLowerCase();
}
