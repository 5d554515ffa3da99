// Serves the built playground on a port of its own, and opens it in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const build = process.env.JOINSIM_BUILD ?? path.join(root, "build");
export const folder = path.join(build, "playground/site");

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

export function native(...words) {
  return execFileSync(path.join(build, "joinsim"), words, {
    cwd: root,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 28,
  });
}

export async function startSite() {
  const server = createServer(async (request, response) => {
    const name = path.basename(request.url) || "index.html";
    const bytes = await readFile(path.join(folder, name)).catch(() => undefined);
    response.writeHead(bytes ? 200 : 404, { "Content-Type": TYPES[path.extname(name)] ?? "text/plain" }).end(bytes);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const address = `http://127.0.0.1:${server.address().port}/`;
  const { chromium } = createRequire(path.join(build, "node/"))("playwright-core");
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  const faults = [];
  return {
    address,
    /** A new visitor. A script's error, a dialog or a request for another site fails the run. */
    async visit(url = address, options = {}) {
      const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("dialog", (dialog) => faults.push(dialog.message()));
      page.on(
        "request",
        (request) => /^https?:/.test(request.url()) && !request.url().startsWith(address) && faults.push(request.url()),
      );
      await page.goto(url);
      return page;
    },
    async stop() {
      await browser.close();
      server.close();
      assert.deepEqual(faults, []);
    },
  };
}

export const settled = (page) => page.waitForSelector('#view[aria-busy="false"]', { state: "attached" });

/** Asks the engine through the page's own worker. */
export function askEngine(page, request, bytes) {
  return page.evaluate(
    async ([request, bytes]) => {
      const { askSlowly } = await import("./work.js");
      return askSlowly(request, bytes && new File([new Uint8Array(bytes)], request.name));
    },
    [request, bytes && [...bytes]],
  );
}

export async function openLesson(page, name, variant = "") {
  await page.selectOption("#lessons", JSON.stringify({ name, variant }));
  await page.waitForFunction(
    (title) => document.getElementById("note").textContent.startsWith(title),
    variant ? `${name}, ${variant}` : name,
  );
  await settled(page);
}
