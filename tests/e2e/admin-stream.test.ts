// The admin stays live, whatever stands between it and the server.

import assert from "node:assert/strict";
import { test } from "node:test";

import { openAdmin } from "./harness/admin.ts";
import { call } from "./harness/mcp.ts";

test("eight tabs share one stream, and stay live when its tab closes and when the server restarts", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page: first, agent, daybook } = admin;
  await first.goto("/admin/pages");
  await first.getByText("No pages yet").waitFor();
  const others = await Promise.all(Array.from({ length: 7 }, () => first.context().newPage()));
  let ownStreams = 0;
  for (const tab of others) {
    tab.on("request", (request) => request.url().includes("/api/v1/events") && ownStreams++);
    await tab.goto("/admin/pages");
    await tab.getByText("No pages yet").waitFor();
  }
  async function assertLive(tabs: typeof others, title: string) {
    await call(agent, "site_add_page", { title });
    for (const tab of tabs) await tab.getByRole("link", { name: title }).waitFor();
  }

  await assertLive([first, ...others], "Seen by eight");
  assert.equal(ownStreams, 0);
  await first.close();
  await assertLive(others, "Seen by seven");

  await daybook.stop();
  for (const tab of others) await tab.getByRole("navigation").getByText("Offline").waitFor();
  daybook.run("call", "site_add_page", JSON.stringify({ title: "Made meanwhile" }));
  await daybook.start();
  for (const tab of others) await tab.getByRole("link", { name: "Made meanwhile" }).waitFor();
  await assertLive(others, "Seen after the restart");
});

test("behind a proxy that holds the stream back, it polls", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page, agent } = admin;
  await page.route(/\/api\/v1\/events\?after=\d+$/, () => {});
  const isWaiting = page.waitForRequest(/poll=[1-9]/);
  await page.goto("/admin/pages");
  await isWaiting;

  await call(agent, "site_add_page", { title: "Polled" });
  await page.getByRole("link", { name: "Polled" }).waitFor();
});
