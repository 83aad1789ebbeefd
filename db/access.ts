export type AccessStores = Record<never, never>;
