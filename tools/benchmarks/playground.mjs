// Times the playground in Chromium: its loading, and the time from a slider's move to the new answer on the page.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { folder, openLesson, settled, startSite } from "../../tests/playground/browser/site.mjs";

const site = await startSite();
const start = performance.now();
const page = await site.visit();
await page.waitForSelector("#view h1");
const bytes = readdirSync(folder).reduce(
  (sum, name) => sum + gzipSync(readFileSync(path.join(folder, name))).length,
  0,
);
console.log(
  `${(bytes / 1e6).toFixed(2)} MB with gzip. The first answer shows after ${Math.round(performance.now() - start)} ms.\n`,
);
await settled(page);

/** Moves each slider two stops each way. A time ends once the page is laid out again. */
async function timeSliders() {
  const times = [];
  const view = document.getElementById("view");
  for (const slider of document.querySelectorAll("#controls input")) {
    for (const step of [1, 1, -1, -1, -1, -1, 1, 1]) {
      const shown = new Promise((resolve) =>
        new MutationObserver(resolve).observe(view, { childList: true, attributeFilter: ["class"] }),
      );
      slider.valueAsNumber += step;
      const moved = performance.now();
      slider.dispatchEvent(new Event("input"));
      await shown;
      view.getBoundingClientRect();
      times.push(performance.now() - moved);
    }
  }
  return times.sort((a, b) => a - b);
}

console.log("| Lesson | Median | Nine in ten | Slowest |\n|---|--:|--:|--:|");
for (const lesson of [
  ["four-strategies"],
  ["hot-key", "aqe-split"],
  ["star-schema", "default"],
  ["filter-early", "filter-after"],
  ["tpcds-q25", "default"],
]) {
  await openLesson(page, ...lesson);
  const times = await page.evaluate(timeSliders);
  const figures = [0.5, 0.9, 1].map((share) => `${Math.round(times[Math.floor(share * (times.length - 1))])} ms`);
  console.log(`| ${lesson[0]} | ${figures.join(" | ")} |`);
}
await site.stop();
