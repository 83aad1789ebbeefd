export * from './axes';
export * from './legend';
export type { ChartNote, ChartSeries } from './plots';
export * from './ranking';
export * from './share-bar';
export * from './sparkline';
export * from './time-chart';
