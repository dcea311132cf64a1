// The real `daybook` binary on a site in a temporary folder.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";

export const EMAIL = "owner@example.test";
export const PASSWORD = "correct horse battery";

const BINARY = process.env.DAYBOOK_BIN ?? fileURLToPath(new URL("../../../target/debug/daybook", import.meta.url));

export interface Daybook {
  url: string;
  /** A token with the `full` preset and no rate limit. */
  token: string;
  /** The standard output of a command, which must succeed. */
  run(...args: string[]): string;
}

/** Serves an empty site with an owner until the test ends. */
export async function startDaybook(test: TestContext, ...flags: string[]): Promise<Daybook> {
  const folder = mkdtempSync(join(tmpdir(), "daybook-"));
  const options = { cwd: folder, env: { DAYBOOK_PASSWORD: PASSWORD } };
  const run = (...args: string[]) => execFileSync(BINARY, args, { ...options, encoding: "utf8", stdio: "pipe" }).trim();
  run("init", "--email", EMAIL, "--empty");

  const server = spawn(BINARY, ["--listen", "127.0.0.1:0", ...flags], { ...options, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  test.after(async () => {
    server.kill();
    await ended;
    rmSync(folder, { recursive: true });
  });
  for await (const line of createInterface(server.stdout)) {
    const token = run("token", "create", "--label", "Agent", "--preset", "full", "--rate", "0");
    return { url: line.slice(line.indexOf("http")), token, run };
  }
  throw new Error("The server did not start.");
}

export interface Frame {
  seq: number;
  summary: string;
  documents: { id: string; kind: string; version: string; nodes: { id: string }[]; removed: string[] }[];
}

/** Subscribes to the stream. The function that it gives waits for the next frame. */
export async function subscribe({ url, token }: Daybook): Promise<() => Promise<Frame>> {
  const { body } = await fetch(`${url}/api/v1/events`, { headers: { authorization: `Bearer ${token}` } });
  if (!body) throw new Error("The stream has no body.");
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let received = "";
  return async () => {
    for (;;) {
      const match = /data: ([^\n]*)\n\n/.exec(received);
      if (match?.[1]) {
        received = received.slice(match.index + match[0].length);
        return JSON.parse(match[1]) as Frame;
      }
      const { value, done } = await reader.read();
      if (done) throw new Error("The stream ended.");
      received += value;
    }
  };
}
