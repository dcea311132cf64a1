// A product is put on sale in the admin, bought in a browser, and sent.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, button, joinAs, newVisitor, openAdmin } from "./harness/admin.ts";
import { openPage, shows, WINDOW } from "./harness/canvas.ts";
import { call } from "./harness/mcp.ts";
import { eventually } from "./harness/waiting.ts";

const PHONE = { viewport: { width: 360, height: 740 } };

test("a product is listed, bought from a sandboxed page, and fulfilled", async (t) => {
  const admin = await openAdmin(t, WINDOW);
  if (!admin) return;
  const { browser, daybook, page, agent } = admin;
  const dialog = page.getByRole("dialog");

  await page.getByRole("link", { name: "Shop" }).click();
  await page.getByRole("button", { name: "New product" }).click();
  await dialog.getByLabel("Title").fill("Rye loaf");
  await dialog.getByLabel("Price in USD").fill("4.50");
  await dialog.getByLabel("In stock").fill("5");
  await dialog.getByRole("button", { name: "Save" }).click();
  await page.getByRole("cell", { name: "$4.50" }).waitFor();
  await page.getByRole("link", { name: "Discounts" }).click();
  await page.getByRole("button", { name: "New code" }).click();
  await dialog.getByLabel("Code").fill("ten");
  await dialog.getByLabel("Takes off").fill("10");
  await dialog.getByRole("button", { name: "Save" }).click();
  await page.getByRole("cell", { name: "10%" }).waitFor();

  const { pageId } = await call<{ pageId: string }>(agent, "site_add_page", { title: "Home", slug: "index", html: "<h1>Bakery</h1>" });
  await openPage(page, pageId);
  await page.getByRole("button", { name: "Insert", exact: true }).click();
  await page.getByRole("button", { name: "Product grid" }).click();
  await shows(page, ".ui-products h3", "Rye loaf");
  await call(agent, "site_write_code_asset", { name: "everywhere.js", code: "document.title = 'Scripted';" });
  daybook.run("call", "site_publish", '{"all": true}');

  // The script puts the page into a sandbox, from which a post brings no cookie. The cart must still add up.
  const buyer = await newVisitor(t, browser, daybook, PHONE);
  for (const quantity of ["1", "2"]) {
    await buyer.goto("/");
    assert.deepEqual(await buyer.evaluate(() => [document.title, origin]), ["Scripted", "null"]);
    await buyer.getByLabel("Quantity").fill(quantity);
    await buyer.getByRole("button", { name: "Add to cart" }).click();
    await buyer.waitForURL("/_shop/cart");
  }
  assert.equal(await buyer.getByLabel("Quantity of Rye loaf").inputValue(), "3");
  assert.equal(await buyer.locator("script").count(), 0);
  await buyer.getByLabel("Discount code").fill("TEN");
  await buyer.keyboard.press("Enter");
  await buyer.getByText("Discount (TEN)").waitFor();
  await buyer.getByRole("button", { name: "Check out" }).click();
  await buyer.getByLabel("Email").fill("ada@example.test");
  await buyer.getByLabel("Name").fill("Ada");
  await buyer.getByLabel("Delivery address").fill("12 Analytical Row\nLondon");
  assert.ok(await buyer.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await buyer.getByRole("button", { name: "Order and pay $12.15" }).click();
  await buyer.getByRole("heading", { name: "Thank you" }).waitFor();

  await page.goto("/admin/shop/orders");
  await page.getByRole("link", { name: "1001" }).click();
  await page.getByRole("button", { name: "Mark as paid" }).click();
  await dialog.getByRole("button", { name: "Mark as paid" }).click();
  await page.getByRole("button", { name: "Fulfil" }).click();
  await dialog.getByLabel("Tracking").fill("DHL 4711");
  await dialog.getByRole("button", { name: "Fulfil" }).click();
  await dialog.waitFor({ state: "detached" });
  await assertAccessible(page);
  await buyer.reload();
  await buyer.getByText("DHL 4711").waitFor();
  const { products } = await call<{ products: { stock: number }[] }>(agent, "commerce_get_shop", {});
  assert.equal(products[0]?.stock, 2);
});

test("a client rewords a product, and is not offered its prices", async (t) => {
  const admin = await openAdmin(t, WINDOW);
  if (!admin) return;
  const { browser, daybook, page, agent } = admin;
  const { productId } = await call<{ productId: string }>(agent, "commerce_set_product", { title: "Rye loaf", price: "4.50", variants: [{ name: "Large", price: "8.00" }] });
  const client = await newVisitor(t, browser, daybook, WINDOW);
  await joinAs("client", client, daybook);

  for (const [person, setsPrices] of [[page, true], [client, false]] as const) {
    await person.goto(`/admin/content/products/${productId}`);
    await person.getByRole("group", { name: "Row 1" }).waitFor();
    const prices = await person.getByLabel(/^Price/).all();
    assert.deepEqual(await Promise.all(prices.map((price) => price.isEditable())), [setsPrices, setsPrices]);
    assert.equal(await button(person, "Add a row").or(button(person, "Remove row")).count(), setsPrices ? 2 : 0);
  }
  await client.getByRole("group", { name: "Row 1" }).getByLabel(/^Name/).fill("Family size");
  await eventually(async () => assert.match(JSON.stringify(await call(agent, "commerce_get_shop", {})), /Family size/));
});
