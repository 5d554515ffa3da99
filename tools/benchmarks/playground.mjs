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

/** Moves each slider two stops each way. A time ends once that part of the page is laid out again. */
async function timeSliders() {
  const parts = ["view", "strategies"].map((id) => document.getElementById(id));
  const times = parts.map(() => []);
  for (const slider of document.querySelectorAll("#controls input")) {
    for (const step of [1, 1, -1, -1, -1, -1, 1, 1]) {
      slider.valueAsNumber += step;
      const moved = performance.now();
      slider.dispatchEvent(new Event("input"));
      const timeOf = async (part, index) => {
        await new Promise((resolve) => new MutationObserver(resolve).observe(part, { childList: true }));
        part.getBoundingClientRect();
        times[index].push(performance.now() - moved);
      };
      await Promise.all(parts.map(timeOf));
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
  return times.map((list) => list.sort((a, b) => a - b));
}

console.log(
  "| Lesson | Verdict, plans and timeline | Nine in ten within | The strategies | Nine in ten within |\n|---|--:|--:|--:|--:|",
);
for (const lesson of [
  ["four-strategies"],
  ["hot-key", "aqe-split"],
  ["star-schema", "default"],
  ["filter-early", "filter-after"],
  ["tpcds-q25", "default"],
]) {
  await openLesson(page, ...lesson);
  const times = await page.evaluate(timeSliders);
  const figures = times.flatMap((list) =>
    [0.5, 0.9].map((share) => `${Math.round(list[Math.floor(share * list.length)])} ms`),
  );
  console.log(`| ${lesson[0]} | ${figures.join(" | ")} |`);
}
await site.stop();
