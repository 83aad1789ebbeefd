import base from '../vitest.config.js';

/** Checks against real recordings and real game servers, which are too slow or too large for `npm test`. */
export default {
  ...base,
  test: { ...base.test, include: ['test/real/**/*.test.ts'], exclude: [], testTimeout: 600_000, maxWorkers: 1 },
};
