import { z } from 'zod';

/** The `diagnosis` section of the config file. */
export const diagnosisConfigSchema = z.strictObject({});
