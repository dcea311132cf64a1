// The server words its refusals for agents too. These are the words for people.

import type { Capability } from "./session";

export const CAPABILITY_WORDS: Record<Capability, [group: string, label: string]> = {
  "site.read": ["Site", "See pages and drafts"],
  "site.content.edit": ["Site", "Edit text, links and images"],
  "site.structure.edit": ["Site", "Change the layout"],
  "site.style.edit": ["Site", "Change styles"],
  "site.code.edit": ["Site", "Add scripts"],
  "pages.edit": ["Site", "Add and delete pages"],
  "pages.publish": ["Site", "Publish pages"],
  "content.read": ["Content", "See entries"],
  "content.create": ["Content", "Add entries"],
  "content.edit.own": ["Content", "Edit own entries"],
  "content.edit.any": ["Content", "Edit any entry"],
  "content.publish.own": ["Content", "Publish own entries"],
  "content.publish.any": ["Content", "Publish any entry"],
  "content.manage": ["Content", "Change collections"],
  "media.read": ["Media and records", "See media"],
  "media.write": ["Media and records", "Upload media"],
  "media.delete": ["Media and records", "Delete media"],
  "records.read": ["Media and records", "See form submissions"],
  "records.manage": ["Media and records", "Manage form submissions"],
  "commerce.read": ["Media and records", "See orders"],
  "commerce.manage": ["Media and records", "Manage the shop"],
  "settings.read": ["Administration", "See settings"],
  "settings.write": ["Administration", "Change settings"],
  "analytics.read": ["Administration", "See analytics"],
  "integrations.manage": ["Administration", "Manage integrations"],
  "plugins.manage": ["Administration", "Manage plugins"],
  "users.manage": ["Administration", "Manage people"],
  "audit.read": ["The log", "Read the audit log"],
  "audit.erase": ["The log", "Erase from history"],
  "ai.chat": ["AI", "Chat with the agent"],
  "ai.tools.write": ["AI", "Make changes through AI"],
  "ai.providers.manage": ["AI", "Manage connectors and models"],
};

const isCapability = (name: string): name is Capability => Object.hasOwn(CAPABILITY_WORDS, name);

/** Quotes what is in backticks, and calls a capability what the Roles screen calls it. Quoted text is a user's, and stays. */
export function inPlainWords(message: string): string {
  return message.replaceAll(/“[^”]*”|(the capability )?`([^`]+)`/g, (whole, lead = "", name?: string) => {
    if (name === undefined) return whole;
    return lead && isCapability(name) ? `the right “${CAPABILITY_WORDS[name][1]}”` : `${lead}“${name}”`;
  });
}
