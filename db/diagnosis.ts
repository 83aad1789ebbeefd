export type DiagnosisStores = Record<never, never>;
