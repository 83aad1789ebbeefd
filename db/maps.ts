export type MapStores = Record<never, never>;
