import base from '../vitest.config.js';

/** Each install may compile SQLite, which takes minutes. */
export default {
  ...base,
  test: { ...base.test, include: ['test/install/**/*.test.ts'], exclude: [], hookTimeout: 1_800_000 },
};
