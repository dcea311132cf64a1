// The real `daybook` binary on a site in a temporary folder.

import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const EMAIL = "owner@example.test";
export const PASSWORD = "correct horse battery";

export const BINARY = process.env.DAYBOOK_BIN ?? fileURLToPath(new URL("../../../target/debug/daybook", import.meta.url));

export interface Daybook {
  url: string;
  /** The working folder of its commands. */
  folder: string;
  /** A token with the `full` preset and no rate limit. */
  token: string;
  /** The standard output of a command, which must succeed. */
  run(...args: string[]): string;
  /** The same for a command that waits on a browser, which this process has to keep driving. */
  runAside(...args: string[]): Promise<string>;
  /** Kills the server, as a crash would, unless a gentler signal is named. */
  stop(signal?: NodeJS.Signals): Promise<void>;
  /** Serves the same site again, at the same address, with any more flags. */
  start(...flags: string[]): Promise<void>;
}

/** A new folder that can be served until the test ends. */
function newSite(test: TestContext, flags: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "daybook-"));
  const options = { cwd: folder, env: { DAYBOOK_PASSWORD: PASSWORD } };
  const run = (...args: string[]) => execFileSync(BINARY, args, { ...options, encoding: "utf8", stdio: "pipe" }).trim();
  const runAside = async (...args: string[]) => (await promisify(execFile)(BINARY, args, options)).stdout.trim();
  let server: ChildProcess | undefined;

  async function stop(signal: NodeJS.Signals = "SIGKILL") {
    if (server?.kill(signal)) await once(server, "exit");
  }

  /** Gives the address in the first line of output that holds `marker`. */
  function serve(address: string, marker = "listening", more: string[] = []) {
    const started = spawn(BINARY, ["--listen", address, ...flags, ...more], options);
    server = started;
    return new Promise<string>((resolve, reject) => {
      for (const output of [started.stdout, started.stderr]) {
        createInterface(output).on("line", (line) => {
          if (line.includes(marker)) resolve(line.slice(line.indexOf("http")).trim());
          else if (output === started.stderr) console.error(line);
        });
      }
      started.on("exit", () => reject(new Error("The server did not start.")));
    });
  }

  test.after(async () => {
    await stop();
    rmSync(folder, { recursive: true });
  });
  return { folder, run, runAside, serve, stop };
}

/** Serves an empty site with an owner until the test ends. */
export async function startDaybook(test: TestContext, ...flags: string[]): Promise<Daybook> {
  const { folder, run, runAside, serve, stop } = newSite(test, flags);
  run("init", "--email", EMAIL, "--empty");
  const url = await serve("127.0.0.1:0");
  const token = run("token", "create", "--label", "Agent", "--preset", "full", "--rate", "0");
  return { url, folder, token, run, runAside, stop, start: async (...more) => void (await serve(new URL(url).host, "listening", more)) };
}

/** Serves a site that has no owner yet, and gives the set-up link that it prints. */
export function startWithoutOwner(test: TestContext): Promise<string> {
  return newSite(test, []).serve("127.0.0.1:0", "/admin/setup#");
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
