// @ts-check
/** @import { Cms, OnEvent, OnSchedule } from "./daybook" */

const BROKEN = ["broken_link", "broken_anchor", "missing_media", "render_fault"];
/** Keeps a message short, and what is stored within its limit. */
const MOST = { listed: 10, remembered: 200 };

/** @type {OnEvent} */
export const onEvent = async ({ actor, documents }, cms) => {
  const published = documents.filter(({ kind, version, change }) => ["page", "entry"].includes(kind) && version === "live" && change === "copied");
  if (published.length > 0) await say(cms, `${actor.name} published`, published.map(({ title }) => title));
};

/** @type {OnSchedule} */
export const onSchedule = async (_, cms) => {
  const { problems } = await cms.call("site_check", { live: true });
  const broken = problems.filter(({ kind }) => BROKEN.includes(kind)).slice(0, MOST.remembered);
  const lines = broken.map(({ path, message }) => `${path ?? "The site"}: ${message}`.slice(0, 200));
  const known = /** @type {string[]} */ ((await cms.storage.get("known")) ?? []);
  const fresh = lines.filter((line) => !known.includes(line));
  if (fresh.length > 0) await say(cms, "newly broken", fresh);
  // Only after the message is out, so that a failure means another try and not silence.
  await cms.storage.set("known", lines);
};

/** @type {(cms: Cms, heading: string, lines: string[]) => Promise<void>} */
async function say(cms, heading, lines) {
  const rest = lines.length > MOST.listed ? [`and ${lines.length - MOST.listed} more`] : [];
  const message = [`${cms.settings.siteName}: ${heading}`, ...lines.slice(0, MOST.listed), ...rest].join("\n• ");
  // Slack reads <…> as a link or a mention.
  const text = message.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const headers = { "content-type": "application/json" };
  const response = await cms.fetch(cms.settings.webhookUrl ?? "", { method: "POST", headers, body: JSON.stringify({ text }) });
  if (!response.ok) throw new Error(`The webhook answered ${response.status}.`);
}
