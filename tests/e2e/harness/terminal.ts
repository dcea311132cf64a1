// A reader's terminal: an empty folder, with `daybook` on the PATH.

import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { promisify } from "node:util";

import { BINARY, PASSWORD } from "./daybook.ts";

export class Terminal {
  readonly folder = mkdtempSync(join(tmpdir(), "daybook-"));
  readonly env: Record<string, string> = {
    PATH: [join(this.folder, "bin"), process.env.PATH].join(delimiter),
    HOME: this.folder,
    DAYBOOK_PASSWORD: PASSWORD,
    DAYBOOK_LISTEN: "127.0.0.1:0",
    DAYBOOK_ALLOW_HOST: "127.0.0.1",
    // There is no one to answer a question.
    DAYBOOK_YES: "1",
  };
  private readonly running: ChildProcess[] = [];

  constructor(test: TestContext) {
    this.write({ ".curlrc": "fail-with-body\nsilent\nshow-error\n" });
    mkdirSync(join(this.folder, "bin"));
    symlinkSync(resolve(BINARY), join(this.folder, "bin/daybook"));
    test.after(async () => {
      for (const child of this.running) if (child.kill("SIGKILL")) await once(child, "exit");
      rmSync(this.folder, { recursive: true });
    });
  }

  write(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), text);
    }
  }

  /** The output of a command that must succeed. It reads `args` as `$1` and so on. */
  async run(command: string, ...args: string[]): Promise<string> {
    const started = promisify(execFile)("bash", ["--norc", "-euo", "pipefail", "-c", command, "bash", ...args], { cwd: this.folder, env: this.env, maxBuffer: 1 << 24 });
    started.child.stdin?.end();
    return (await started).stdout.trim();
  }

  /** Leaves a command running until the test ends, and gives the first match in its output. */
  start(command: string, awaited: RegExp): Promise<string> {
    const child = spawn("bash", ["--norc", "-c", `exec ${command}`], { cwd: this.folder, env: this.env, stdio: ["ignore", "pipe", "pipe"] });
    this.running.push(child);
    let output = "";
    return new Promise((resolve, reject) => {
      const read = (chunk: Buffer) => {
        const match = awaited.exec((output += chunk));
        if (match) resolve(match[0]);
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      child.on("close", () => reject(new Error(`\`${command}\` ended: ${output}`)));
    });
  }

  /** The result of a tool, which must neither refuse the owner nor warn. */
  async call<Result = object>(tool: string, input: object = {}): Promise<Result> {
    const result = JSON.parse(await this.run('daybook call "$1" "$2"', tool, JSON.stringify(input)));
    assert.deepEqual(result.warnings ?? [], [], `${tool} warned.`);
    return result;
  }
}
