import { startCli } from '../support/cli';
import { CLUSTER_NAME } from '../support/clickhouse';
import { freePort } from '../support/free-port';
import { engineServing } from '../support/running-engine';
import { temporaryFolder } from '../support/temporary-folder';

/** `isotrace serve` or `collect` as a process of its own, which can be killed and started again on its port. */
export async function startNode(command, flags, data = temporaryFolder()) {
  const args = [command, '--port', String(await freePort()), '--data', data, ...flags];
  let running = await startCli(args);
  return {
    url: running.url,
    data,
    get pid() {
      return running.child.pid;
    },
    get engine() {
      return engineServing(data);
    },
    stop: (signal = undefined) => running.stop(signal),
    async start() {
      running = await startCli(args);
    },
  };
}

export function fleetFlags({ nodes }) {
  return ['--clickhouse', nodes.map(({ url }) => url).join(), '--clickhouse-cluster', CLUSTER_NAME];
}
