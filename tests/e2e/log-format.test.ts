// docs/log-format.md says enough to replay a site: a reducer written from that page alone arrives at the server's drafts.

import assert from "node:assert/strict";
import { test } from "node:test";

import { EMAIL } from "./harness/daybook.ts";
import { Terminal } from "./harness/terminal.ts";

type Properties = Record<string, unknown>;
type Slot = { parent: string; after?: string };
type Node = { id: string; kind: string; parent: string | null; properties: Properties; children: string[] };
type Tree = Map<string, Node>;
type Versions = Partial<Record<string, Tree>>;

interface Change {
  create?: { root: string; properties: Properties };
  insert?: { slot: Slot; nodes: [id: string, parent: string, kind: string, properties: Properties][] };
  remove?: { nodes: string[] };
  move?: { node: string; slot: Slot };
  set?: { node: string; key: string; value: unknown; before?: string };
  unset?: { node: string; key: string };
  splice?: { node: string; key: string; at: number; remove: number; insert: string };
  copy?: { from: string; to: string };
  drop?: { version: string };
}

function apply(versions: Versions, { create, insert, remove, move, set, unset, splice, copy, drop }: Change) {
  const node = (id: string | null) => versions.draft?.get(id ?? "") ?? assert.fail(`There is no node ${id}.`);
  const add = (id: string, kind: string, properties: Properties) => versions.draft?.set(id, { id, kind, properties, parent: null, children: [] });
  const detach = (id: string) => (node(node(id).parent).children = node(node(id).parent).children.filter((child) => child !== id));
  function attach(id: string, { parent, after }: Slot) {
    const { children } = node((node(id).parent = parent));
    children.splice(after ? children.indexOf(after) + 1 : 0, 0, id);
  }
  function forget(id: string) {
    node(id).children.forEach(forget);
    versions.draft?.delete(id);
  }

  if (create) {
    versions.draft = new Map();
    add(create.root, "root", create.properties);
  } else if (insert) {
    let { after } = insert.slot;
    for (const [id, parent, kind, properties] of insert.nodes) {
      add(id, kind, properties);
      attach(id, { parent, after: parent === insert.slot.parent ? after : node(parent).children.at(-1) });
      if (parent === insert.slot.parent) after = id;
    }
  } else if (remove) {
    remove.nodes.forEach(detach);
    remove.nodes.forEach(forget);
  } else if (move) {
    detach(move.node);
    attach(move.node, move.slot);
  } else if (set) {
    const entries = Object.entries(node(set.node).properties);
    const at = set.key in node(set.node).properties ? -1 : entries.findIndex(([key]) => key === set.before);
    entries.splice(at < 0 ? entries.length : at, 0, [set.key, set.value]);
    node(set.node).properties = Object.fromEntries(entries);
  } else if (unset) {
    delete node(unset.node).properties[unset.key];
  } else if (splice) {
    const { properties } = node(splice.node);
    const bytes = Buffer.from(String(properties[splice.key]));
    properties[splice.key] = `${bytes.subarray(0, splice.at)}${splice.insert}${bytes.subarray(splice.at + splice.remove)}`;
  } else if (copy) {
    versions[copy.to] = structuredClone(versions[copy.from]);
  } else if (drop) {
    delete versions[drop.version];
  }
}

/** The starter site, and then each kind of change to a draft. */
async function editedSite(site: Terminal) {
  await site.run(`daybook init --email ${EMAIL}`);
  const html = `<h1 id="top" lang="ja">春</h1><p>${"Grüner Tee 🍵. ".repeat(60)}</p><ul><li>Assam</li></ul>`;
  const { pageId, rootNodeId } = await site.call<{ pageId: string; rootNodeId: string }>("site_add_page", { title: "Teas", html });
  const read = await site.call<{ html: string }>("site_read_document", { documentId: pageId });
  const [heading, paragraph, list] = [...read.html.matchAll(/<(?:h1|p|ul) uid="(\w+)"/g)].map(([, uid]) => uid);
  await site.call("site_update_node_props", { nodeId: paragraph, patch: { text: `${"Grüner Tee 🍵. ".repeat(59)}Weißer Tee 🍵. ` } });
  await site.call("site_update_node_props", { nodeId: heading, patch: { title: "Spring" }, unset: ["id"] });
  await site.call("site_move_node", { nodeId: heading, newParentId: rootNodeId, newIndex: 1 });
  await site.call("site_insert_html", { parentId: rootNodeId, index: 1, html: "<h2>One <em>more</em></h2><hr>" });
  await site.call("site_delete_node", { nodeId: list });
  const { seq } = await site.call<{ seq: number }>("site_update_node_props", { nodeId: heading, patch: {}, unset: ["lang"] });
  await site.call("history_revert", { seqs: [seq] });
  await site.call("content_delete_document", { documentId: "work-with-an-agent" });
}

test("the operations, applied as the manual says, give the drafts that the stream gives", async (t) => {
  const site = new Terminal(t);
  await editedSite(site);

  const lines = (await site.run("daybook log export")).split("\n");
  const operations = lines.flatMap((line): [string, Change][] => JSON.parse(JSON.parse(line).payload).operations ?? []);
  const used = new Set(operations.flatMap(([, change]) => Object.keys(change)));
  assert.deepEqual(used, new Set(["create", "insert", "remove", "move", "set", "unset", "splice", "copy", "drop"]));
  const replayed: Record<string, Versions> = {};
  for (const [document, change] of operations) apply((replayed[document] ??= {}), change);

  const authorization = `Bearer ${await site.run("daybook token create --label Reader --preset full")}`;
  const url = await site.start("daybook", /(?<=listening.*)http:\S+(?=\s)/);
  const stream = await fetch(`${url}/api/v1/events?after=0&poll`, { headers: { authorization } });
  const { frames }: { frames: { documents: { nodes: Node[]; removed: string[] }[] }[] } = await stream.json();
  const streamed: Tree = new Map();
  for (const { nodes, removed } of frames.flatMap(({ documents }) => documents)) {
    for (const node of nodes) streamed.set(node.id, node);
    for (const id of removed) streamed.delete(id);
  }

  const comparable = (nodes: Node[]) =>
    new Map(nodes.map(({ id, kind, parent, properties, children }) => [id, [kind, parent, Object.entries(properties), children]]));
  assert.deepEqual(comparable(Object.values(replayed).flatMap(({ draft }) => [...(draft?.values() ?? [])])), comparable([...streamed.values()]));
});
