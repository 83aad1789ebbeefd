import type { Audit } from '../world';

export const AUDITS: Audit[] = [];
