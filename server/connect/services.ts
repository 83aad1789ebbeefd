import type { Core } from '../engine/core';
import type { MapServices } from '../maps/services';
import { Connection } from './connection';

export interface ConnectionServices {
  connection: Connection;
}

export async function createConnectionServices(core: Core, { maps }: MapServices): Promise<ConnectionServices> {
  return { connection: new Connection(core, maps) };
}
