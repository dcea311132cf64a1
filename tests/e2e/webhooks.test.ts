// Webhooks and integration settings in the admin, with the signatures checked by the Standard Webhooks library.

import assert from "node:assert/strict";
import { EventEmitter, on } from "node:events";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Webhook } from "standardwebhooks";

import { assertAccessible, openAdmin } from "./harness/admin.ts";
import { call } from "./harness/mcp.ts";
import { listen } from "./harness/mock.ts";

type Signed = [body: string, headers: Record<string, string>];

test("a webhook is set up, verified, sent again and given a new secret", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { daybook, page, agent } = admin;
  await daybook.stop();
  await daybook.start("--allow-host", "127.0.0.1");
  const arrivals = new EventEmitter();
  const requests = on(arrivals, "request");
  const next = async () => (await requests.next()).value as Signed;
  const origin = await listen(t, (request, response) => {
    void text(request).then((body) => {
      arrivals.emit("request", body, request.headers);
      response.end();
    });
  });
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const takeSecret = async () => {
    const secret = await page.getByRole("dialog").getByText(/^whsec_/).innerText();
    await button("Done").click();
    return new Webhook(secret);
  };

  await page.goto("/admin/settings/webhooks");
  await button("New webhook").click();
  await page.getByLabel("Address").fill(`${origin}/hook`);
  await page.getByLabel("Name").fill("Front end");
  await page.getByLabel("page.created").check();
  await assertAccessible(page);
  await button("Add webhook").click();
  const verifier = await takeSecret();

  await call(agent, "site_add_page", { title: "Crème brûlée" });
  const [body, headers] = await next();
  const message = verifier.verify(body, headers) as { type: string; data: { title: string } };
  assert.deepEqual([message.type, message.data.title], ["page.created", "Crème brûlée"]);
  assert.throws(() => verifier.verify(body.replace("Crème", "Creme"), headers));

  await page.getByRole("link", { name: "Front end" }).click();
  await button("More actions").click();
  await page.getByRole("menuitem", { name: "New secret…" }).click();
  await button("Make a new secret").click();
  const rotated = await takeSecret();
  assert.throws(() => rotated.verify(body, headers));

  await button("page.created").click();
  await page.getByRole("dialog").getByText("Crème brûlée").waitFor();
  await button("Send again").click();
  const again = await next();
  assert.equal(again[1]["webhook-id"], headers["webhook-id"]);
  assert.deepEqual([verifier.verify(...again), rotated.verify(...again)], [message, message]);
  await page.getByRole("dialog").getByText("2 attempts").waitFor();

  await page.goto("/admin/settings/integrations");
  const mail = page.getByRole("form", { name: "Mail" });
  await mail.getByLabel("Server").fill("smtp.example.test");
  await mail.getByLabel("Password").fill("a mail password");
  await mail.getByLabel("Sender").fill("hello@example.test");
  await mail.getByLabel("Send notices to").fill("a@example.test, b@example.test");
  await mail.getByRole("button", { name: "Save" }).click();
  await page.getByText("Saved the settings for Mail").waitFor();
  assert.equal(await mail.getByLabel("Password").inputValue(), "");
  assert.match(daybook.run("call", "get_integration_settings"), /"notifyTo": ?true/);
  await mail.getByLabel("Server").fill("other.example.test");
  await mail.getByRole("button", { name: "Save" }).click();
  await mail.getByRole("alert").getByText("again").waitFor();
  await assertAccessible(page);
});
