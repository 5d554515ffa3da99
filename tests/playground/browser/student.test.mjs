// The playground as a student meets it. Screenshots go to build/playground/screenshots.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { build, folder, native, openLesson, root, settled, startSite } from "./site.mjs";

const site = await startSite();
after(() => site.stop());

const shots = path.join(build, "playground/screenshots");
const shoot = (page, name) => page.screenshot({ path: path.join(shots, `${name}.png`), fullPage: true });
const verdictOf = async (page) => (await settled(page), page.textContent("#view h1"));
const linkTo = (state) => `${site.address}#1.${deflateSync(JSON.stringify(state)).toString("base64url")}`;
const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path(), "utf8");
}

async function sharedLink(page) {
  await page.click("#share");
  await page.waitForSelector("#notice:has-text('The link is')");
  return page.url();
}

async function showTab(page, name) {
  await page.getByRole("tab", { name }).click();
  await settled(page);
}

test("a student makes a broadcast fail, finds out why, fixes it, and hands in a link and a figure", async () => {
  const teacher = await site.visit();
  await settled(teacher);
  const page = await site.visit(await sharedLink(teacher));
  assert.match(await verdictOf(page), /^Succeeds/);
  await shoot(page, "answer");

  await page.getByLabel("Strategy", { exact: true }).selectOption({ label: "broadcast" });
  await page.getByRole("slider", { name: "Size of products" }).focus();
  for (let step = 0; step < 4; ++step) await page.keyboard.press("ArrowRight");
  assert.match(await verdictOf(page), /^Fails .* result too large for the driver/);
  assert.match(await page.textContent("#view"), /spark\.driver\.maxResultSize/);
  assert.match(await page.textContent("#view"), /fails here/);
  await page.locator("svg a").first().press("Enter");
  assert.match(await page.textContent("#view details[open]"), /hint/);
  await shoot(page, "failure");

  await showTab(page, "Fix it");
  await shoot(page, "tune");
  await page.getByRole("button", { name: "Make these changes" }).click();
  const verdict = await verdictOf(page);
  assert.match(verdict, /^Succeeds/);

  const figure = await saved(page, page.locator("figure:has-text('through time') button"));
  writeFileSync(path.join(shots, "handed-in.svg"), figure);
  const marker = await site.visit(await sharedLink(page));
  assert.equal(await verdictOf(marker), verdict);
  await marker.goto(`data:image/svg+xml,${encodeURIComponent(figure)}`);
  const fills = await marker.$$eval("rect, polygon", (shapes) => shapes.map((shape) => getComputedStyle(shape).fill));
  assert.ok(fills.length > 3 && !fills.includes("rgb(0, 0, 0)"));
});

test("every table saves as Markdown and as CSV", async () => {
  const page = await site.visit();
  await settled(page);
  assert.equal(await page.locator("#view table").count(), await page.locator("#view button:text-is('CSV')").count());
  assert.match(
    await saved(page, page.getByRole("button", { name: "Markdown" }).first()),
    /\| broadcast \| BroadcastHashJoin \|/,
  );
  assert.match(await saved(page, page.getByRole("button", { name: "CSV" }).first()), /\nbroadcast,BroadcastHashJoin,/);
});

test("an error leads to its place in the editor, and typing takes over from a slider", async () => {
  const page = await site.visit();
  await settled(page);
  await page.fill("#query", "SELECT *\nFROM orders JOIN prodcts USING (product_id)");
  await page.getByRole("button", { name: "Go to line 2" }).click();
  assert.equal(
    await page.$eval("#query", (area) => area.value.slice(area.selectionStart, area.selectionEnd)),
    "prodcts",
  );
  await shoot(page, "error");
  await page.keyboard.type("products");
  await page.getByRole("slider", { name: "Size of orders" }).press("Home");
  await page.getByText("Tables", { exact: true }).click();
  await page.fill("#tables", '{"orders": {"size": "7GB"}, "products": {"size": "100MB"}}');
  await settled(page);
  assert.match(await page.textContent("#view"), /7 GiB stored as parquet/);
});

test("the films step through rows, slices and memory, and a link keeps the step", async () => {
  const page = await site.visit();
  await openLesson(page, "hot-key", "aqe-off");
  await shoot(page, "straggler");
  await showTab(page, "Watch the rows");
  await page.getByRole("button", { name: "Sort-merge" }).click();
  const next = page.getByRole("button", { name: "Next" });
  await next.click();
  assert.ok(await next.evaluate((button) => (button.click(), document.getAnimations().length > 0)));
  const other = await site.visit(await sharedLink(page), { reducedMotion: "reduce" });
  assert.match(await other.textContent(".narration"), /^The shuffle sends/);
  await other.getByRole("button", { name: "Broadcast hash" }).click();
  await other.getByRole("slider", { name: "Step" }).fill("3");
  await shoot(other, "walk");

  await showTab(page, "Watch at scale");
  await page.getByRole("button", { name: "Spill" }).click();
  await page.getByRole("slider", { name: "Step" }).press("End");
  await shoot(page, "spill");
  await page.getByLabel("AQE", { exact: true }).selectOption({ label: "on" });
  await settled(page);
  await page.getByRole("button", { name: "Partitions", exact: true }).click();
  await page.getByRole("button", { name: "Next" }).click();
  assert.match(await page.textContent(".narration"), /slices/);
  await shoot(page, "slices");
});

test("each exercise hides its answer until a prediction is made", async () => {
  const page = await site.visit();
  await settled(page);
  await page.waitForSelector("#exercises option:nth-child(2)", { state: "attached" });
  const count = await page.locator("#exercises option").count();
  for (let index = 1; index < count; ++index) {
    await page.selectOption("#exercises", { index });
    await page.waitForSelector("#exercise button");
    assert.equal(await page.isVisible("#view"), false);
    if (index === 1) await shoot(page, "exercise");
    await page.locator("#exercise button").first().click();
    await page.waitForSelector("#exercise :text('You said')");
    assert.equal(await page.isVisible("#view"), true);
  }
});

test("a log, a printed plan and a file that is neither can be dropped", async () => {
  const page = await site.visit();
  await settled(page);
  await page.setInputFiles("#file", path.join(root, "tests/eventlog/logs/monday.zstd"));
  await page.waitForSelector("#note:has-text('Rebuilt from')");
  assert.match(await verdictOf(page), /^Succeeds/);
  assert.ok(await page.isVisible("#queries"));
  await shoot(page, "log");

  const drop = async (text) => {
    const dataTransfer = await page.evaluateHandle((text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "dropped.txt"));
      return transfer;
    }, text);
    await page.dispatchEvent("body", "drop", { dataTransfer });
  };
  await drop(readFileSync(path.join(root, "tests/cli/manual/plan.txt"), "utf8"));
  await page.waitForSelector("label:text('Size of stores')");
  await page.getByRole("slider", { name: "Broadcast threshold" }).press("Home");
  await settled(page);
  assert.match(await page.textContent("#view"), /Spark's choice\s*SortMergeJoin/);
  await drop("\u0000\u0001 not a log");
  await page.waitForSelector("#error:has-text('dropped.txt')");
});

test("a link is untrusted text", async () => {
  const markup = "<img src=x onerror=alert(1)><script>alert(2)</script>";
  const tables = JSON.stringify({ [markup]: { size: "1GB" }, b: { size: "1GB" } });
  const editors = { query: `SELECT * FROM \`${markup}\` JOIN b USING (k)`, tables, settings: 5 };
  for (const view of ["answer", "why", "walk", "scale", "rows", markup]) {
    const page = await site.visit(
      linkTo({ editors, view, note: markup, film: 99, frame: -4, ask: null, overrides: { [markup]: 1 } }),
    );
    await settled(page);
    assert.equal(await page.isVisible("#error"), false);
    assert.equal(await page.locator("body img, body script").count(), 0);
    await page.close();
  }
  const errorAt = async (url) => (await site.visit(url)).textContent("#error pre");
  assert.match(await errorAt(linkTo({ editors }).slice(0, -9)), /damaged/);
  assert.match(await errorAt(linkTo({ note: "x".repeat(9 << 20) })), /more than 8 MiB/);
  assert.match(await errorAt(linkTo({ editors: { tables, query: `SELECT ${"(".repeat(5000)}1` } })), /200/);
});

test("long work shows its progress, and can be cancelled", async () => {
  const names = Array.from({ length: 80 }, (_, index) => `t${index}`);
  const tables = JSON.stringify(Object.fromEntries(names.map((name) => [name, { size: "20GB" }])));
  const query = `SELECT count(*) FROM t0 ${names
    .slice(1)
    .map((name) => `JOIN ${name} ON t0.${name}_id = ${name}.id`)
    .join(" ")}`;
  const page = await site.visit(linkTo({ editors: { query, tables }, view: "tune" }));
  await page.click("#cancel");
  await page.waitForSelector("#busy", { state: "hidden" });
  await page.fill("#query", "SELECT * FROM t0 JOIN t1 USING (id)");
  assert.match(await verdictOf(page), /^(From|Nothing)/);
});

test("it fits a phone in the dark, and so does a report", async () => {
  const phone = { viewport: { width: 375, height: 740 }, colorScheme: "dark", hasTouch: true };
  const page = await site.visit(site.address, phone);
  await settled(page);
  const cutFigures = () =>
    page.$$eval("figure .scroll", (all) => all.filter((one) => one.scrollWidth > one.clientWidth).length);
  assert.deepEqual([await overflowOf(page), await cutFigures()], [0, 0]);
  assert.notEqual(await page.$eval("body", (body) => getComputedStyle(body).backgroundColor), "rgb(255, 255, 255)");
  await shoot(page, "phone");
  await page.goto("about:blank");
  await page.setContent(native("run", "scenarios/star-schema.json", "--format", "html"));
  assert.deepEqual([await overflowOf(page), await cutFigures()], [0, 0]);
});

test("each command's report runs and loads nothing", async () => {
  const page = await site.visit("about:blank");
  const job = ["scenarios/four-strategies.json", "--set", "name=<script>alert(1)</script><img src=x>"];
  for (const words of [
    ...["run", "explain", "compare", "strategies", "tune"].map((command) => [command, ...job]),
    ["sweep", ...job, "--vary", "tables.products.size=1MB..10GB", "--vary", "strategy=broadcast,merge"],
    ["exec", "scenarios/join-types.json", "--steps"],
    ["inspect", "tests/eventlog/logs/monday.zstd"],
  ]) {
    await page.setContent(native(...words, "--format", "html"));
    assert.ok((await page.locator("table").count()) > 0);
    assert.equal(await page.locator("script, link, img, iframe").count(), 0);
    await shoot(page, `report-${words[0]}`);
  }
});

test("the whole site is under 3 MB compressed", () => {
  const bytes = readdirSync(folder).reduce(
    (sum, name) => sum + gzipSync(readFileSync(path.join(folder, name))).length,
    0,
  );
  assert.ok(bytes < 3e6, `${bytes} bytes`);
});
