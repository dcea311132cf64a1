// Waiting for what happens in its own time.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 30_000;

/** Repeats a check until it passes. */
export async function eventually(check: () => unknown) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(40)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits until `read` gives what is expected. */
export const settlesOn = (read: () => Promise<unknown>, expected: unknown) => eventually(async () => assert.deepEqual(await read(), expected));
