import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { expect, it } from 'vitest';
import { MIGRATIONS } from '@/db/migrations';
import { openConnection } from '@/db/sqlite/connection';
import { temporaryFolder } from '../support/temporary-folder';
import { contentsOfStore, FIXTURE_FOLDER } from './store-contents';

const versions = readdirSync(FIXTURE_FOLDER);

function schemaOf(data) {
  const database = new Database(join(data, 'isotrace.db'));
  const schema = database.prepare('SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name').pluck().all();
  database.close();
  return schema.map((sql) => sql.replace(/\s+/g, ' '));
}

it('keeps a store of the present version', () => {
  expect(versions).toContain(`version-${MIGRATIONS.length}`);
});

it.each(versions)('opens a store of %s whole, and brings it to the schema of a new one', async (version) => {
  const unpack = (name) => gunzipSync(readFileSync(join(FIXTURE_FOLDER, version, `${name}.gz`)));
  const [data, fresh] = [temporaryFolder(), temporaryFolder()];
  writeFileSync(join(data, 'isotrace.db'), unpack('isotrace.db'));
  const expected = JSON.parse(unpack('contents.json').toString());
  expect(expected.cases).not.toEqual([]);
  expect(expected.chartedCorrections).toBeGreaterThan(0);

  expect(await contentsOfStore(data)).toEqual(expected);
  openConnection(fresh).close();
  expect(schemaOf(data)).toEqual(schemaOf(fresh));
});
