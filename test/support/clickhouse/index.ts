export { startClickHouse } from './cluster';
export { startCurrentClickHouse } from './current';
export { startLossyProxy } from './lossy-proxy';
export { CLUSTER_NAME } from './settings';
