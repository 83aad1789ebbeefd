import type { Audit } from '../world';
import { auditAoi } from './aoi';
import { auditMarches } from './march';

export const AUDITS: Audit[] = [auditAoi, auditMarches];
