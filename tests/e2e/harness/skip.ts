// Tests that need a program which is not installed.

import type { TestContext } from "node:test";

/** Skips the test, or under `DAYBOOK_NO_SKIPS` fails it. `scripts/test` looks for these words. */
export function skipWithout(test: TestContext, program: string, remedy: string): undefined {
  const missing = `${program} was not found; ${remedy}`;
  if (process.env.DAYBOOK_NO_SKIPS) throw new Error(missing);
  test.skip(missing);
}
