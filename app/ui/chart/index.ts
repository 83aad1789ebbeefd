export * from './axes';
export * from './legend';
export * from './sparkline';
