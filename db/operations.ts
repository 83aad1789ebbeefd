export type OperationsStores = Record<never, never>;
