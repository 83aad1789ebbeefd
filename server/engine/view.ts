import type { Connection } from '../connect/connection';
import type { DiagnosisServices } from '../diagnose/services';
import type { MapServices } from '../maps/services';
import type { FigureSource } from '../operations/figure-source';
import type { Storage } from '../storage/storage';
import type { Core } from './core';

/** What the dashboard's services are built on: this node's recorder, or a whole fleet. They cannot tell which. */
export interface View extends MapServices, DiagnosisServices {
  core: Core;
  figures: FigureSource;
  storage: Storage;
  connection: Pick<Connection, 'report' | 'check'>;
}
