import { temporaryFolder } from './temporary-folder';

/** Test workers are killed without an `exit` event, so their folders go inside one that this process removes. */
export function setup() {
  process.env.ISOTRACE_TEST_ROOT = temporaryFolder();
}
