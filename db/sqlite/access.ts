import { keyOfUser } from '@/lib/model/access';
import type { AccessStores, LoginStore, StoredLogin, StoredToken, StoredUser, TokenStore, UserStore } from '../access';
import type { Connection } from './connection';

const SELECT_USERS = `
  SELECT name, role, password_hash AS passwordHash, created_at AS createdAt, last_login_at AS lastLoginAt FROM users`;

function sqliteUsers(connection: Connection): UserStore {
  return {
    list: async () => connection.all<StoredUser>(`${SELECT_USERS} ORDER BY key`),
    get: async (name) => connection.get<StoredUser>(`${SELECT_USERS} WHERE key = ?`, keyOfUser(name)),

    async add({ name, role, passwordHash, createdAt }) {
      const sql = 'INSERT OR IGNORE INTO users (key, name, role, password_hash, created_at) VALUES (?, ?, ?, ?, ?)';
      return connection.run(sql, keyOfUser(name), name, role, passwordHash, createdAt).changes > 0;
    },

    async setRole(name, role) {
      connection.run('UPDATE users SET role = ? WHERE key = ?', role, keyOfUser(name));
    },

    async setPassword(name, passwordHash, keptLoginHash = '') {
      connection.transaction(() => {
        connection.run('UPDATE users SET password_hash = ? WHERE key = ?', passwordHash, keyOfUser(name));
        connection.run('DELETE FROM logins WHERE user = ? AND secret_hash != ?', keyOfUser(name), keptLoginHash);
      });
    },

    async remove(name) {
      connection.run('DELETE FROM users WHERE key = ?', keyOfUser(name));
    },
  };
}

function sqliteLogins(connection: Connection): LoginStore {
  return {
    list: async () =>
      connection.all<StoredLogin>(
        `SELECT secret_hash AS secretHash, name, role, expires_at AS expiresAt
         FROM logins JOIN users ON users.key = logins.user`,
      ),

    async add({ secretHash, name, expiresAt }, now, keep) {
      const user = keyOfUser(name);
      connection.transaction(() => {
        connection.run('INSERT INTO logins VALUES (?, ?, ?)', secretHash, user, expiresAt);
        connection.run('UPDATE users SET last_login_at = ? WHERE key = ?', now, user);
        connection.run(
          `DELETE FROM logins WHERE expires_at <= ?
           OR rowid IN (SELECT rowid FROM logins WHERE user = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
          ...[now, user, keep],
        );
      });
    },

    async remove(secretHash) {
      connection.run('DELETE FROM logins WHERE secret_hash = ?', secretHash);
    },
  };
}

function sqliteTokens(connection: Connection): TokenStore {
  return {
    list: async () =>
      connection.all<StoredToken>(
        `SELECT id, name, scope, secret_hash AS secretHash, ending, created_at AS createdAt, created_by AS createdBy,
           last_used_at AS lastUsedAt, revoked_at AS revokedAt
         FROM tokens ORDER BY id DESC`,
      ),

    async add({ name, scope, secretHash, ending, createdAt, createdBy }) {
      const { changes, lastInsertRowid } = connection.run(
        'INSERT OR IGNORE INTO tokens (name, scope, secret_hash, ending, created_at, created_by) VALUES (?, ?, ?, ?, ?, ?)',
        ...[name, scope, secretHash, ending, createdAt, createdBy],
      );
      return changes > 0 ? Number(lastInsertRowid) : undefined;
    },

    async revoke(name, at) {
      return (
        connection.run('UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL', at, name).changes > 0
      );
    },

    async noteUse(id, at) {
      connection.run('UPDATE tokens SET last_used_at = ? WHERE id = ?', at, id);
    },
  };
}

export function sqliteAccessStores(connection: Connection): AccessStores {
  return { users: sqliteUsers(connection), logins: sqliteLogins(connection), tokens: sqliteTokens(connection) };
}
