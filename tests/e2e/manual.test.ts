// The manual holds: its examples run, its links lead somewhere, and it names the commands and tools that there are.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { cpSync, existsSync } from "node:fs";
import type { IncomingHttpHeaders } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { Webhook } from "standardwebhooks";

import { BINARY, EMAIL } from "./harness/daybook.ts";
import { type Example, type ManualPage, PAGES, ROOT } from "./harness/manual.ts";
import { call, INFO } from "./harness/mcp.ts";
import { listen } from "./harness/mock.ts";
import { skipWithout } from "./harness/skip.ts";
import { Terminal } from "./harness/terminal.ts";

/** Every other example is run. */
const NOT_RUN: [example: RegExp, reason: string][] = [
  [/^cargo install/, "It is a release build. scripts/test-install tries it."],
  [/^cargo (bench|build)/, "It is a release build and a benchmark."],
  [/^cd (editor|tests\/e2e)$|\bnpm (ci|run)|npx tsx/, "It builds or tests the admin, in a clone."],
  [/\bsudo /, "It changes the machine."],
  [/^(claude|codex) mcp add|^export DAYBOOK_TOKEN=/, "It sets up another maker's client."],
  [/postgres:\/\//, "It needs PostgreSQL, which the black-box tests serve from and restore into. What follows runs on SQLite."],
  [/^scrape_configs:/, "It is for Prometheus."],
  [/^import hashlib/, "tests/blackbox/audit.rs runs this verifier on whole and damaged logs."],
  [/^<section uid=/, "It is a read, with the ids of another site."],
];

/** Someone who follows one page. */
class Reader extends Terminal {
  /** What stands for each of the manual's addresses and placeholders. */
  readonly standIns = new Map<string, string>();
  url = "";
  /** What the last command printed. */
  output = "";
  /** What this page says about the examples that are no command, call or markup by themselves. */
  special: [example: RegExp, run: (code: string) => unknown][] = [];
  /** Checks what the examples have done. */
  afterwards?: () => Promise<unknown>;

  async serve(command = "daybook") {
    this.url = await this.start(command, /(?<=listening.*)http:\S+(?=\s)/);
    this.standIns.set("http://127.0.0.1:3000", this.url);
  }

  async get<Body>(path: string): Promise<Body> {
    return (await fetch(this.url + path, { headers: { authorization: `Bearer ${this.env.TOKEN}` } })).json();
  }

  async follow({ language, code: written }: Example) {
    const code = [...this.standIns].reduce((code, [shown, real]) => code.replaceAll(shown, real), written);
    const special = this.special.find(([example]) => example.test(written));
    if (special) return void (await special[1](code));
    assert.doesNotMatch(code, /:\/\/(?!127\.0\.0\.1:|localhost:)/, "An address that is not this test's own needs a stand-in.");
    if (language === "sh") await this.type(code);
    else if (language === "html") await this.publish(code);
    else if (language === "css") await this.call("site_apply_css", { css: code });
    else if (language === "json") await this.callEach(code);
    else assert.fail(`Nothing runs ${language}. Give this example a place in SET_UP or NOT_RUN.`);
  }

  private async type(command: string) {
    if (/^daybook( serve.*)?$/.test(command)) await this.serve(command);
    else if (command.includes("--follow")) await this.start(command, /^ *1\s/);
    else this.output = await this.run(command);
  }

  /** Calls are written as the tool's name, then its arguments. */
  private async callEach(calls: string) {
    for (const written of calls.split(/\n(?=[a-z_]+ \{)/)) {
      const [, tool = "", input = ""] = /^([a-z_]+) (\{[^]*)/.exec(written) ?? assert.fail("This is no call. Give it a place in SET_UP or NOT_RUN.");
      await this.call(tool, JSON.parse(input));
    }
  }

  /** A comment at the start can give `site_add_page` more arguments. */
  async publish(markup: string) {
    const [, more = "{}", html] = /^(?:<!-- site_add_page (.*) -->\n)?([^]*)/.exec(markup) ?? [];
    const input = { title: "Example", html, ...JSON.parse(more) };
    const { pageId, slug } = await this.call<{ pageId: string; slug: string }>("site_add_page", input);
    if (input.kind) return;
    await this.call("site_publish", { documentIds: [pageId] });
    const page = await fetch(`${this.url}/${slug}`);
    assert.equal(page.status, 200);
    assert.doesNotMatch(await page.text(), /\{\{|<template/);
    assert.doesNotMatch(await this.run("daybook call site_check"), /render_fault/);
  }
}

/** Fails unless `real` has every key that `shown` has, with a value of the same type. */
function assertShapedLike(real: unknown, shown: unknown, path = "") {
  assert.equal(typeof real, typeof shown, `The real message differs at ${path}.`);
  if (typeof shown !== "object" || !shown) return;
  for (const [key, value] of Object.entries(shown)) assertShapedLike(Object(real)[key], value, `${path}/${key}`);
}

async function useTools(transport: Transport) {
  const client = new Client(INFO);
  await client.connect(transport);
  await call(client, "get_context", {}).finally(() => client.close());
}

/** A mail server that accepts everything, and gives its port. */
async function acceptMail(t: TestContext): Promise<number> {
  const server = createServer((socket) => {
    let isInBody = false;
    socket.on("error", () => socket.destroy()).write("220 ready\r\n");
    createInterface(socket).on("error", () => {}).on("line", (line) => {
      if (isInBody && line !== ".") return;
      isInBody = line === "DATA";
      socket.write(isInBody ? "354 go on\r\n" : "250 ok\r\n");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return (server.address() as AddressInfo).port;
}

const isLive = (reader: Reader, path: string, words: RegExp) => async () => {
  // A call with a token makes the server catch up with what the command line wrote.
  await reader.get("/api/v1/events?poll");
  assert.match(await (await fetch(reader.url + path)).text(), words);
};

const WORDPRESS_EXPORT = `<rss xmlns:wp="http://wordpress.org/export/1.2/" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<wp:wxr_version>1.2</wp:wxr_version><item><title>Rye</title><content:encoded>A dark loaf.</content:encoded><wp:post_id>1</wp:post_id>
<wp:post_name>rye</wp:post_name><wp:status>publish</wp:status><wp:post_type>post</wp:post_type></item></channel></rss>`;

/** What a page takes for granted beyond the starter site and a token, and what it promises. */
const SET_UP: Record<string, (reader: Reader, t: TestContext) => unknown> = {
  "README.md": (reader) => (reader.afterwards = async () => assert.match(await (await fetch(`${reader.url}/about`)).text(), /<h1/)),
  async "docs/audit.md"(reader) {
    await Promise.all(Array.from({ length: 120 }, () => reader.get("/api/v1/content/posts?limit=1")));
  },
  "docs/cli.md": (reader) => reader.write({ "site.css": "h1 { color: teal }" }),
  "docs/connecting-clients.md"(reader) {
    reader.standIns.set("/path/to", reader.folder);
    reader.special = [
      [/"mcpServers"/, (code) => {
        const { url, headers } = JSON.parse(code).mcpServers.daybook;
        return useTools(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
      }],
      [/"command"/, (code) => {
        const { command, args, env } = JSON.parse(code);
        return useTools(new StdioClientTransport({ command, args, env: { ...reader.env, ...env } }));
      }],
    ];
  },
  "docs/from-markdown.md"(reader) {
    reader.write({ "my-blog/rye.md": "---\ntitle: Rye\n---\nA dark loaf." });
    reader.afterwards = isLive(reader, "/blog/rye", /A dark loaf/);
  },
  "docs/from-wordpress.md"(reader) {
    reader.write({ "export.xml": WORDPRESS_EXPORT, "wp-content/uploads/.keep": "" });
    reader.afterwards = isLive(reader, "/blog/rye", /A dark loaf/);
  },
  async "docs/history.md"(reader) {
    await reader.run(`curl ${reader.url}/api/v1/tools/site_add_page -H "Authorization: Bearer $TOKEN" --json '{"title": "Menu"}'`);
    const { events } = await reader.call<{ events: { actor: { id: string } }[] }>("history_list");
    reader.standIns.set("01K…", events[0]?.actor.id ?? "");
    reader.afterwards = async () => assert.equal(JSON.parse(reader.output).revertedCount, 1);
  },
  "docs/http-api.md"(reader) {
    reader.special = [[/"documents"/, async (code) => {
      const { seq } = JSON.parse(reader.output);
      const { html } = await reader.call<{ html: string }>("site_read_document", { documentId: "menu" });
      await reader.call("site_assign_class", { nodeId: /<h1 uid="(\w+)"/.exec(html)?.[1], classId: "button" });
      assertShapedLike((await reader.get<{ frames: unknown[] }>(`/api/v1/events?after=${seq}&poll`)).frames[0], JSON.parse(code));
    }]];
  },
  "docs/importing.md"(reader) {
    reader.write({ "old-site/bread.html": "<!doctype html><title>Bread</title><h1>A dark loaf</h1>" });
    reader.afterwards = isLive(reader, "/bread", /A dark loaf/);
  },
  async "docs/integrations.md"(reader, t) {
    reader.write({ "settings.json": JSON.stringify({ smtpHost: "127.0.0.1", smtpPort: await acceptMail(t), smtpSecurity: "none", mailFrom: EMAIL }) });
  },
  "docs/plugins.md"(reader) {
    let manifest = {};
    reader.special = [
      [/"name": "lazy-images"/, (code) => reader.write({ "lazy-images/plugin.json": JSON.stringify((manifest = JSON.parse(code))) })],
      [/function onEvent/, (code) => reader.write({ "lazy-images/main.js": code })],
      [/^export const tools/, async (code) => {
        const tools = [{ name: "count_pages", description: "Counts the pages." }];
        reader.write({ "counter/main.js": code, "counter/plugin.json": JSON.stringify({ ...manifest, name: "counter", tools }) });
        await reader.run("daybook plugin install counter");
        assert.equal((await reader.call<{ pages: number }>("count_pages")).pages, 4);
      }],
    ];
    reader.afterwards = async () => {
      const { seq } = await reader.call<{ seq: number }>("site_add_page", { title: "Photos", html: '<img src="/photo.png" alt="">' });
      const { frames } = await reader.get<{ frames: unknown[] }>(`/api/v1/events?after=${seq}&poll=25`);
      assert.match(JSON.stringify(frames), /loading":"lazy"/);
    };
  },
  async "docs/reviews.md"(reader) {
    await reader.call("commerce_update_settings", { currency: "EUR" });
    reader.special = [[/^<(form|template if)/, (code) => reader.publish(`<template each="posts" limit="1">${code}</template>`)]];
  },
  async "docs/scripts.md"(reader) {
    await reader.call("site_apply_css", { css: ".sale { color: red; }" });
    reader.standIns.set("https://example.com", reader.url).set("https://admin.example.com", reader.url.replace("127.0.0.1", "localhost"));
  },
  "docs/seo.md": (reader) => reader.standIns.set("https://docs.example.com", reader.url.replace("127.0.0.1", "localhost")),
  "docs/shop.md": (reader) => (reader.afterwards = isLive(reader, "/shop/rye-loaf", /Add to cart/)),
  "docs/spreadsheets.md": (reader) => reader.write({ "teas.csv": "title,price\nSencha,4.50\n", "prices.json": '[{"title": "Assam", "price": 3.5}]' }),
  async "docs/webhooks.md"(reader, t) {
    const receiver = new EventEmitter();
    const received = once(receiver, "message") as Promise<[body: string, headers: IncomingHttpHeaders]>;
    const origin = await listen(t, async (request, response) => {
      receiver.emit("message", await text(request), request.headers);
      response.end();
    });
    reader.standIns.set("https://example.com", origin);
    reader.special = [
      [/"type": "entry.published"/, async (code) => {
        await reader.call("webhook_set", { webhookId: JSON.parse(reader.output).webhookId, events: ["entry.published"] });
        await reader.call("content_create_document", { collection: "posts", status: "published", fields: { title: "Rye", body: "A dark loaf." } });
        assertShapedLike(JSON.parse((await received)[0]), JSON.parse(code));
      }],
      [/^import \{ Webhook \} from "standardwebhooks"/, async (code) => {
        const [body, headers] = await received;
        const verify = new Function("Webhook", "process", "body", "request", `${code.replace(/^import.*/, "")}; return message;`);
        assert.deepEqual(verify(Webhook, { env: { SECRET: JSON.parse(reader.output).secret } }, body, { headers }), JSON.parse(body));
      }],
    ];
  },
};

const toRun = ({ examples }: ManualPage) => examples.filter(({ code }) => !NOT_RUN.some(([example]) => example.test(code)));

test("each page's examples run in order, on a site of its own", { concurrency: 2, timeout: 600_000 }, async (t) => {
  const missing = ["curl", "jq"].find((program) => spawnSync(program, ["--version"]).error);
  if (missing) return skipWithout(t, missing, "install it");
  const starter = new Terminal(t);
  await starter.run(`daybook init --email ${EMAIL}`);
  const token = await starter.run("daybook token create --label Reader --preset full");

  async function follow(page: ManualPage, t: TestContext) {
    const [reader, examples] = [new Reader(t), toRun(page)];
    if (!examples.some(({ code }) => code.startsWith("daybook init"))) {
      cpSync(join(starter.folder, "daybook-data"), join(reader.folder, "daybook-data"), { recursive: true });
      reader.env.TOKEN = token;
      reader.standIns.set("imcp_…", token);
      await reader.serve();
    }
    await SET_UP[page.path]?.(reader, t);
    for (const example of examples) await reader.follow(example).catch((cause: unknown) => Promise.reject(new Error(example.code, { cause })));
    await reader.afterwards?.();
  }
  await Promise.all(PAGES.filter((page) => toRun(page).length > 0).map((page) => t.test(page.path, (t) => follow(page, t))));
});

test("no excuse and no set-up outlives its example", () => {
  const examples = PAGES.flatMap((page) => page.examples);
  assert.deepEqual(NOT_RUN.filter(([example]) => !examples.some(({ code }) => example.test(code))), []);
  assert.deepEqual(Object.keys(SET_UP).filter((path) => !PAGES.some((page) => page.path === path && toRun(page).length > 0)), []);
});

test("every link leads to a file and a heading, and the README links to every page", () => {
  const broken = PAGES.flatMap((page) =>
    page.links.filter((link) => !/^https?:/.test(link)).flatMap((link) => {
      const [file, anchor] = link.split("#");
      const path = file ? join(dirname(page.path), file) : page.path;
      const isThere = anchor ? PAGES.some((other) => other.path === path && other.anchors.includes(anchor)) : existsSync(join(ROOT, path));
      return isThere ? [] : [`${page.path}: ${link}`];
    }),
  );
  assert.deepEqual(broken, []);
  const [readme, ...others] = PAGES;
  assert.deepEqual(others.map(({ path }) => path).filter((path) => !readme?.links.includes(path)), []);
});

const flagsIn = (text: string): string[] => text.match(/(?<![\w-])--[a-z][\w-]*/g) ?? [];

/** A command and all beneath it, each with the flags that its help lists. */
function commandsOf(words: string[]): { name: string; flags: string[] }[] {
  const help = execFileSync(BINARY, [...words, "-h"], { encoding: "utf8" });
  const beneath = /^Commands:\n([^]*?)\n\n/m.exec(help)?.[1]?.match(/(?<=^ {2})(?!help)\S+/gm) ?? [];
  const flags = flagsIn(help.match(/^ +(-\w, )?--\S+/gm)?.join(" ") ?? "");
  return [{ name: ["daybook", ...words].join(" "), flags }, ...beneath.flatMap((word) => commandsOf([...words, word]))];
}

test("docs/cli.md has every command with its flags, and no other flag", () => {
  const { text } = PAGES.find(({ path }) => path === "docs/cli.md") ?? assert.fail("The page is gone.");
  const [opening = "", ...sections] = text.split(/^## /m);
  const commands = commandsOf([]);
  assert.ok(commands.some(({ name, flags }) => name === "daybook token create" && flags.includes("--preset")));
  const lacking = commands.flatMap(({ name, flags }) => {
    const about = sections.filter((section) => new RegExp(`${name}[ \`]`).test(section));
    const named = flagsIn([opening, ...about].join(" "));
    return about.length ? flags.filter((flag) => !named.includes(flag)).map((flag) => `${name} ${flag}`) : [name];
  });
  assert.deepEqual(lacking, []);
  assert.deepEqual(flagsIn(text).filter((flag) => !commands.some(({ flags }) => flags.includes(flag))), []);
});

test("every tool that the manual names exists", () => {
  const tools = execFileSync(BINARY, ["types"], { encoding: "utf8" }).match(/(?<=interface Tools \{ )\w+/g) ?? assert.fail("There are no tools.");
  // A name counts as a tool's if it starts like one. These are a prompt, a key of front matter and the reducer.
  const others = ["review_page", "redirect_from", "apply_tree_operation"];
  const starts = new Set(tools.map((name) => name.split("_")[0]));
  const like = new RegExp(`(?<![\\w./-])(${[...starts].join("|")})_[a-z_]*\\*?`, "g");
  const exists = (name: string) => (name.endsWith("*") ? tools.some((tool) => tool.startsWith(name.slice(0, -1))) : [...tools, ...others].includes(name));
  assert.deepEqual(PAGES.flatMap(({ path, text }) => (text.match(like) ?? []).filter((name) => !exists(name)).map((name) => `${path}: ${name}`)), []);
});
