export type ImportStores = Record<never, never>;
