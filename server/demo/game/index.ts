/** The demo game. It knows of Isotrace only the public agent. */
export { csvFromFrameLog, type FrameLogRow, type FrameLogs } from './action/frame-log';
export * from './config';
export { FAULTS, type Fault, type FaultKind } from './faults';
export { Game, simulate } from './game';
export type { Connection } from './game-server';
export { Random } from './random';
export type { FaultTruth, SessionTruth } from './truth';
export type { GameMap } from './world/game-map';
export { marches } from './world/marches';
export { quarry } from './world/quarry';
export { BRIDGE, riverside } from './world/riverside';
