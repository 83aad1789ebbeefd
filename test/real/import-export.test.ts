import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { runCli } from '../support/cli';
import { fromNdjson } from '../support/collector';
import { hasRealData, realDataPath } from '../support/shared-data';
import { temporaryFolder } from '../support/temporary-folder';

/** An export goes stream by stream, so it is compared by owner, each in its own order. */
function byOwner(events) {
  const owners = {};
  for (const event of events) {
    const owner = event.session ?? event.server ?? event.map;
    owners[owner] ??= [];
    owners[owner].push(event);
  }
  return owners;
}

describe.skipIf(!hasRealData)('the Minetest walk', () => {
  it('imports, folds its corrections into four findings, and exports again exactly', async () => {
    const [data, path] = [temporaryFolder(), realDataPath('minetest', 'walk.ndjson')];
    expect((await runCli(['import', path, '--data', data])).code).toBe(0);

    const findings = JSON.parse((await runCli(['findings', '--json', '--data', data])).stdout);
    const labels = JSON.parse(readFileSync(realDataPath('minetest', 'walk.labels.json'), 'utf8'));
    expect(findings.sort((one, other) => one.start - other.start)).toMatchObject(labels);

    const exported = fromNdjson((await runCli(['export', '--data', data])).stdout);
    expect(byOwner(exported)).toEqual(byOwner(fromNdjson(readFileSync(path, 'utf8'))));
  });
});
