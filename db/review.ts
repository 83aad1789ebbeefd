export type ReviewStores = Record<never, never>;
