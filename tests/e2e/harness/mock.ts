// A server of a test's own, on loopback.

import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";

/** Answers requests until the test ends, and gives its origin. */
export async function listen(test: TestContext, answer: RequestListener, onConnection = () => {}): Promise<string> {
  const server = createServer(answer).on("connection", onConnection).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
