export * from './axes';
export * from './legend';
export * from './sparkline';
export type { ChartNote, ChartSeries } from './plots';
export * from './share-bar';
export * from './time-chart';
