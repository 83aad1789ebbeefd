export * from './api';
export * from './identity';
export * from './links';
export * from './live';
export * from './queries';
export * from './url-state';
