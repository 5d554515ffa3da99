// The engine in the browser against the native program.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { askEngine, native, root, settled, startSite } from "./site.mjs";

const site = await startSite();
after(() => site.stop());
const page = await site.visit();
await settled(page);

// The two have other maths libraries and break ties in other orders, so figures may differ in their last digits.
const TOLERANCE = 0.01;

async function compare(opening, words, bytes) {
  const { editors } = await askEngine(page, opening, bytes);
  const { answer, error } = await askEngine(page, { view: "answer", editors, isQuick: true });
  assert.equal(error, undefined);
  const expected = JSON.parse(native("run", ...words, "--format", "json"));
  assert.deepEqual([answer.outcome, answer.plan], [expected.outcome, expected.plan], words.join(" "));
  for (const figure of ["seconds", "output_rows", "tasks", "shuffle_bytes", "spill_bytes"]) {
    const message = `${words.join(" ")}: ${figure} is ${answer[figure]}, and natively ${expected[figure]}`;
    assert.ok(Math.abs(answer[figure] - expected[figure]) <= TOLERANCE * expected[figure], message);
  }
}

test("every variant of every lesson has the native answer", async () => {
  const { lessons } = await askEngine(page, { view: "lessons" });
  assert.ok(lessons.length > 20);
  for (const { name, variants } of lessons) {
    for (const variant of variants.length > 0 ? variants : [""])
      await compare({ view: "lesson", name, variant }, [
        `scenarios/${name}.json`,
        ...(variant ? ["--variant", variant] : []),
      ]);
  }
});

test("logs and a printed plan have the native answer", async () => {
  const logs = ["hot-key-aqe-split", "driver-1g-dim1", "monday", "operators"].map(
    (log) => `tests/eventlog/logs/${log}.zstd`,
  );
  for (const file of [...logs, "tests/cli/manual/plan.txt"])
    await compare({ view: "file", name: path.basename(file) }, [file], readFileSync(path.join(root, file)));
});

test("a log in any codec is read to its end", async () => {
  for (const name of ["gz", "lz4", "snappy", "zstd"].map((codec) => `thousand-tasks.${codec}`)) {
    const { error } = await askEngine(
      page,
      { view: "file", name },
      readFileSync(path.join(root, "tests/eventlog/logs", name)),
    );
    assert.match(error.message, /holds no SQL or DataFrame query/);
  }
});

test("the libraries behind the functions give the native values", async () => {
  const query = `SELECT md5('a'), sha2('a', 512), xxhash64('a'), crc32('a'), upper('straße'), regexp_extract('ab12', '([0-9]+)'),
    base64('a'), from_utc_timestamp(timestamp'2024-07-01 12:00', 'Europe/Paris'), CAST('1.5e3' AS double)`;
  const { page: shown } = await askEngine(page, { view: "rows", editors: { query, tables: '{"t": {"rows": 1}}' } });
  const expected = native("exec", "scenarios/join-types.json", "--set", `query=${query}`, "--format", "markdown");
  assert.ok(expected.includes(shown.tables[0].markdown) && expected.includes("2024-07-01 14:00"));
});
