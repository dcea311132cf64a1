// A designer styles a page, and a client changes its words.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, button, tabTo } from "./harness/admin.ts";
import { colleague, hasStatus, openEditor, pressAt, shows } from "./harness/canvas.ts";
import { choose, cssBecomes, cssOf, enter, field, inspect, looks } from "./harness/inspector.ts";
import { call } from "./harness/mcp.ts";
import { eventually } from "./harness/waiting.ts";

const DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("a designer styles a heading for a phone first, and each value holds at its own width once published", async (t) => {
  const editor = await openEditor(t, "<style>.hero h1 { font-size: 60px } .hero { color: green }</style><section class='hero'><h1>Tea</h1></section>");
  if (!editor) return;
  const { page, agent, becomes } = editor;
  await call(agent, "site_set_color_tokens", { tokens: [{ slug: "brand", lightValue: "#003366" }] });
  await inspect(page, "h1");
  await button(page, "Text colour: inherited").waitFor();
  await button(page, "Font size: from another rule").click();
  await page.getByText("From .hero h1.").waitFor();
  await page.keyboard.press("Escape");

  for (const [device, size] of [["Mobile", "20"], ["Tablet", "30"], ["Desktop", "40"]] as const) {
    await button(page, device).click();
    await looks(page, "h1", "font-size", "60px");
    await page.locator(".selector:not([inert] *)").waitFor();
    await button(page, "Font size: from another rule").waitFor();
    await enter(page, "Font size", size);
    await looks(page, "h1", "font-size", `${size}px`);
  }
  await becomes('<section class="hero"><h1 class="heading">Tea</h1></section>');
  await button(page, "Pick text colour").click();
  await assertAccessible(page);
  await button(page, "brand").click();
  await page.keyboard.press("Escape");
  await choose(page, "State: none", "Hover");
  await enter(page, "Text colour", "f00");
  await looks(page, "h1", "color", "rgb(255, 0, 0)");
  await choose(page, "State: Hover", "None");
  await page.mouse.move(0, 0);
  await looks(page, "h1", "color", "rgb(0, 51, 102)");
  assert.match(await cssOf(agent), /color: var\(--brand\);.*\.heading:hover \{ color: #f00; \}/);

  await button(page, "Publish").click();
  await page.getByRole("list", { name: "What goes live" }).waitFor();
  await button(page, "Publish now").click();
  await page.getByText("Published 2 changes").waitFor();
  await page.goto("/");
  for (const [width, size] of [[375, "20px"], [800, "30px"], [1300, "40px"]] as const) {
    await page.setViewportSize({ width, height: 600 });
    assert.equal(await page.locator("h1").evaluate((heading) => getComputedStyle(heading).fontSize), size);
  }
});

test("a drag previews at once and commits once, a reset keeps the rest of a shorthand, and an override is explained", async (t) => {
  const editor = await openEditor(t, "<style>.box { padding: 10px 20px } .box.loud { color: red }</style><p class='box loud'>One</p><p class='box'>Two</p>");
  if (!editor) return;
  const { page, agent, becomes } = editor;
  const changes = async () => (await call<{ events: unknown[] }>(agent, "history_list", {})).events.length;
  await inspect(page, ".loud");
  await button(page, "Style .box").click();
  await page.getByText("2 elements on this page").waitFor();

  const before = await changes();
  const { x, y } = (await field(page, "Padding top").boundingBox()) ?? assert.fail("The field is not shown.");
  const mouse = await pressAt(page, [x - 6, y + 6]);
  for (const up of [5, 15, 25]) await mouse.moveTo([x - 6, y + 6 - up]);
  await looks(page, ".loud", "padding-top", "35px");
  assert.equal(await changes(), before);
  await mouse.release();
  await cssBecomes(agent, ".box { padding: 10px 20px; padding-top: 35px; } .box.loud { color: red; }");
  assert.equal(await changes(), before + 1);

  await enter(page, "Padding left", "");
  await looks(page, ".loud", "padding-left", "0px");
  await looks(page, ".loud", "padding-right", "20px");
  await looks(page, ".loud", "padding-top", "35px");
  await field(page, "Width").fill("wide");
  await page.keyboard.press("Enter");
  await page.getByText("“wide” is not a value for width").waitFor();
  await enter(page, "Width", "300");
  await page.keyboard.press("Shift+ArrowUp");
  await eventually(async () => assert.match(await cssOf(agent), /width: 310px/));
  await page.keyboard.press("Control+Z");
  await looks(page, ".loud", "width", "300px");

  await enter(page, "Text colour", "blue");
  await button(page, "Text colour: overridden").click();
  await looks(page, ".loud", "color", "rgb(255, 0, 0)");
  await button(page, "Reset").click();
  await button(page, "Text colour: from another rule").waitFor();

  await page.getByRole("radio", { name: "Flex" }).click();
  await button(page, "Middle right").click();
  await looks(page, ".loud", "justify-content", "flex-end");
  await button(page, "Matching rules").click();
  await page.emulateMedia({ colorScheme: "dark" });
  await assertAccessible(page);
  await enter(page, "Add a class", "wide card");
  await button(page, "Remove the class loud").click();
  await becomes('<p class="box wide-card">One</p><p class="box">Two</p>');
});

test("a style set offline stays on the canvas, and is saved once the server is back", async (t) => {
  const editor = await openEditor(t, "<style>p { top: 0 }</style><p>One</p>");
  if (!editor) return;
  const { page, daybook } = editor;
  await inspect(page, "p");
  await field(page, "Width").waitFor();
  await daybook.stop();
  for (const name of ["Width", "Height"]) {
    await field(page, name).fill("90");
    await page.keyboard.press("Enter");
  }
  await hasStatus(page, "offline");
  await looks(page, "p", "width", "90px");

  await daybook.start();
  await hasStatus(page, "saved");
  const { css } = JSON.parse(daybook.run("call", "site_read_styles")) as { css: string };
  assert.equal(css.replaceAll(/\s+/g, " ").trim(), "p { top: 0; } .paragraph { width: 90px; height: 90px; }");
});

test("a designer sets up a loop, binds its text, and makes a component with a prop", async (t) => {
  const editor = await openEditor(t, "<h1>Tea</h1><template each='posts'><h2>A post</h2></template>");
  if (!editor) return;
  const { page, agent, becomes, pageId } = editor;
  await call(agent, "content_create_document", { collection: "posts", fields: { title: "First flush" }, status: "published" });
  await inspect(page, "h2");
  await choose(page, "Bind the text to data", "entry.title");
  await shows(page, "h2", "First flush");
  await button(page, "Select parent").click();
  await enter(page, "At most", "3");
  await becomes('<h1>Tea</h1><template each="posts" limit="3"><h2>{{ entry.title }}</h2></template>');

  await inspect(page, "h1");
  await button(page, "Make a component").click();
  await field(page, "Name").fill("Banner");
  await button(page, "Make component").click();
  await page.getByRole("link", { name: "Edit the component" }).click();
  await enter(page, "Add a prop", "title");
  await enter(page, "title", "Welcome");
  await inspect(page, "h1");
  await choose(page, "Bind the text to data", "props.title");
  await shows(page, "h1", "Welcome");

  await page.goto(`/admin/pages/${pageId}`);
  await page.getByRole("treeitem", { name: /banner/ }).click();
  await enter(page, "title", "Fresh tea");
  await shows(page, "h1", "Fresh tea");
});

test("typed code survives a reload and a slip, keeps an agent's change elsewhere, and asks where they clash", async (t) => {
  const editor = await openEditor(t, "<style>h1 { color: red } p { top: 0 }</style><h1>Tea</h1>");
  if (!editor) return;
  const { page, agent, becomes } = editor;
  const code = (name: string) => page.getByRole("textbox", { name });
  const openCss = async () => {
    await button(page, "Code").click();
    await page.getByRole("radio", { name: "CSS" }).click();
  };
  await openCss();
  await code("CSS").fill("h1 { color: blue } p { top: 0");
  await page.keyboard.press("Control+Enter");
  await page.getByRole("alert").getByText("would not read as written").waitFor();
  await assertAccessible(page);
  await code("CSS").fill("h1 { color: blue } p { top: 0 }");
  await call(agent, "site_apply_css", { css: "p { top: 5px } a { top: 1px }" });
  await page.reload();
  await openCss();
  await button(page, "Apply").click();
  await cssBecomes(agent, "h1 { color: blue; } p { top: 5px; } a { top: 1px; }");

  await page.getByText("Not applied").waitFor({ state: "detached" });
  await code("CSS").fill("h1 { color: pink } p { top: 5px } a { top: 1px }");
  await call(agent, "site_apply_css", { css: "h1 { color: gold }" });
  await button(page, "Apply").click();
  await button(page, "Keep mine").click();
  await looks(page, "h1", "color", "rgb(255, 192, 203)");

  await page.getByRole("radio", { name: "HTML" }).click();
  await code("HTML").fill("<h1>Tea <em>time</em></h1>");
  await page.keyboard.press("Control+Enter");
  await becomes("<h1>Tea <em>time</em></h1>");
});

test("a client changes a text, a link and an image, and is offered nothing else", async (t) => {
  const editor = await openEditor(t, "<h1>Tea</h1><p><a href='/'>More</a></p><img src='/old.png' alt='' width='200' height='100'>");
  if (!editor) return;
  const { agent, stored } = editor;
  await call(agent, "site_add_page", { title: "About us", slug: "about" });
  await call(agent, "media_upload", { filename: "leaf.png", data: DOT, alt: "A leaf" });
  const page = await colleague(t, editor, "Cleo Client", "client");

  await inspect(page, "h1");
  await page.getByRole("textbox", { name: "Text", exact: true }).fill("Tea {{ and }} cake");
  await inspect(page, "a");
  await field(page, "Link").fill("abo");
  await page.getByRole("option", { name: "About us" }).click();
  await assertAccessible(page);
  for (const name of ["Publish", "Code", "Make a component", "Attributes", "Layout", "Design tokens", "Bind the text to data"]) assert.equal(await button(page, name).count(), 0, name);
  await inspect(page, "img");
  await button(page, "Replace image").click();
  await page.getByRole("dialog").getByText("leaf.png").click();

  await shows(page, "h1", "Tea {{ and }} cake");
  await eventually(async () => assert.match(await stored(), /<a href="\/about">More<\/a><\/p><img src="\/media\/[^"]+leaf\.png" alt="A leaf"/));
});

test("by keyboard alone: a class, a layout, a stepped size, a value from a list and a state", async (t) => {
  const editor = await openEditor(t, "<h1>Tea</h1>");
  if (!editor) return;
  const { page, becomes } = editor;
  const inspector = page.getByRole("complementary", { name: "Inspector" });
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  async function type(name: string, text: string) {
    await tabTo(field(inspector, name));
    await page.keyboard.type(text);
    await press("Enter");
  }
  await page.getByRole("application", { name: "Canvas" }).focus();
  await press("ArrowDown");

  await type("Add a class", "loud");
  await becomes('<h1 class="loud">Tea</h1>');
  await tabTo(inspector.getByRole("radio", { name: "Block" }));
  await press("ArrowRight");
  await inspector.getByRole("radio", { name: "Flex" }).and(page.locator(":focus")).waitFor();
  await press("Space");
  await looks(page, "h1", "display", "flex");

  await type("Padding top", "10");
  await looks(page, "h1", "padding-top", "10px");
  await press("ArrowUp");
  await looks(page, "h1", "padding-top", "11px");
  await tabTo(field(inspector, "Overflow"));
  await page.keyboard.type("hid");
  await press("ArrowDown", "Enter");
  await looks(page, "h1", "overflow-x", "hidden");

  await tabTo(button(inspector, "State: none"), "Shift+Tab");
  await press("Enter");
  await page.locator("[role=menuitem]:focus").waitFor();
  await press("h");
  await page.getByRole("menuitem", { name: "Hover" }).and(page.locator(":focus")).waitFor();
  await press("Enter");
  await button(inspector, "State: Hover").and(page.locator(":focus")).waitFor();
  await type("Text colour", "red");
  await cssBecomes(editor.agent, ".loud { display: flex; padding-top: 11px; overflow: hidden; } .loud:hover { color: red; }");
});
