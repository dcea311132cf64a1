// The scenarios of MCP's conformance suite that need none of its fixture tools, in both protocol versions.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { startDaybook } from "./harness/daybook.ts";
import { listen } from "./harness/mock.ts";
import { skipWithout } from "./harness/skip.ts";

/** On Linux it also holds the Node.js 22 that the suite needs. */
const PROGRAMS = fileURLToPath(new URL("conformance/node_modules/.bin", import.meta.url));

const IN_BOTH = ["tools-list", "resources-list", "prompts-list", "completion-complete", "dns-rebinding-protection", "server-sse-multiple-streams"];
const SCENARIOS = {
  "2025-11-25": [...IN_BOTH, "server-initialize", "ping"],
  "2026-07-28": [...IN_BOTH, "caching", "http-header-validation", "sep-2164-resource-not-found", "server-stateless"],
};
/** The first two call a fixture tool. The third warns that there is no session, which is optional, and ends its scenario. */
const INAPPLICABLE = ["sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400", "server-sse-multiple-streams-session"];

interface Check {
  id: string;
  status: string;
  errorMessage?: string;
}

test("MCP conformance", { concurrency: 2 }, async (test) => {
  if (!existsSync(join(PROGRAMS, "conformance"))) return skipWithout(test, "The conformance suite", "scripts/test installs it");
  if (!existsSync(join(PROGRAMS, "node")) && parseInt(process.versions.node) < 22) return skipWithout(test, "Node.js 22", "install it");
  const daybook = await startDaybook(test);
  // The suite cannot send a token.
  const proxy = await listen(test, (incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${daybook.token}` };
    const forwarded = request(`${daybook.url}/mcp`, { method: incoming.method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    incoming.pipe(forwarded).on("error", () => outgoing.destroy());
    outgoing.on("close", () => forwarded.destroy());
  });

  async function run(version: string, scenario: string) {
    const results = join(daybook.folder, version, scenario);
    const flags = ["server", "--url", `${proxy}/mcp`, "--spec-version", version, "--scenario", scenario, "--output-dir", results];
    const env = { PATH: PROGRAMS + delimiter + process.env.PATH };
    const output = await new Promise((resolve) => execFile(join(PROGRAMS, "conformance"), flags, { env }, (_, ...streams) => resolve(streams.join(""))));
    assert.ok(existsSync(results), String(output));
    const checks = readdirSync(results).flatMap((run) => JSON.parse(readFileSync(join(results, run, "checks.json"), "utf8")) as Check[]);
    const faults = checks.filter(({ id, status }) => ["FAILURE", "WARNING"].includes(status) && !INAPPLICABLE.includes(id));
    assert.deepEqual(faults.map(({ id, errorMessage }) => `${id}: ${errorMessage}`), []);
    assert.ok(checks.some(({ id, status }) => status === "SUCCESS" || INAPPLICABLE.includes(id)), String(output));
  }

  const all = Object.entries(SCENARIOS).flatMap(([version, scenarios]) => scenarios.map((scenario) => [version, scenario] as const));
  await Promise.all(all.map(([version, scenario]) => test.test(`${scenario} in ${version}`, () => run(version, scenario))));
});
