// Keeps the state, and asks the engine again whenever it changes.
/** @import {EditorName, Reply, State} from "./types.js" */
import { showControls } from "./controls.js";
import { byId, make } from "./dom.js";
import { showEditors, showRefusal, typedValue, watchEditors } from "./editors.js";
import { EXERCISES, exerciseParts } from "./exercises.js";
import { filmPlayer } from "./films.js";
import { blankState, packed, unpacked } from "./link.js";
import { pageElement, replaceView } from "./report.js";
import { selectTab, watchTabs } from "./tabs.js";
import { askBeside, askQuickly, askSlowly, cancelAllWork, cancelSlowWork } from "./work.js";

const FIRST_LESSON = "four-strategies";
const SLOW_VIEWS = ["tune", "rows"];
const VIEWS_WITH_ADVICE = ["answer", "why"];
const SETTLE_MS = 250;
const MOST_FILE_BYTES = 256 << 20;

const view = byId("view", HTMLElement);
const verdict = byId("verdict", HTMLElement);
const queries = byId("queries", HTMLSelectElement);
const ask = byId("ask", HTMLSelectElement);

const strategies = make("div", { id: "strategies" });

let state = blankState();
let edition = 0; // counts changes, so that a late reply is known
let controlsAreStale = true;
let lastParsed = state.editors;
let addressTimer = 0;

/** @param {string} text */
const notify = (text) => (byId("notice", HTMLElement).textContent = text);
const pause = () => new Promise((resolve) => setTimeout(resolve, SETTLE_MS));

/** @param {Reply} reply */
function showExercise({ quiz }) {
  if (!quiz) return;
  const question = Object.hasOwn(quiz, state.ask) ? quiz[state.ask] : undefined;
  const box = byId("exercise", HTMLElement);
  box.hidden = !question;
  byId("answers", HTMLElement).hidden = verdict.hidden = Boolean(question) && !state.guess;
  if (question) box.replaceChildren(...exerciseParts(question, state.guess, (guess) => change({ guess })));
}

/**
 * @param {Reply} reply
 * @param {boolean} isLatest or else the sliders have moved on since
 */
function show(reply, isLatest = true) {
  const { error, page, films, editors, controls, warnings = [] } = reply;
  showRefusal(error);
  view.classList.toggle("stale", Boolean(error));
  if (error) verdict.textContent = "";
  if (isLatest && controlsAreStale && (controls || error)) {
    if (controls || Object.keys(state.overrides).length > 0) showControls(controls ?? [], state.overrides, setOverride);
    controlsAreStale = !controls;
  }
  showExercise(reply);
  if (!page) return;
  const parts = [pageElement(page)];
  if ("answer" in reply) (parts[0].querySelector("figure") ?? parts[0].querySelector("h2"))?.before(strategies);
  if (films?.length) parts.unshift(filmPlayer(films, state, rememberSoon));
  if (editors) {
    const onclick = () => open({ ...blankState(), editors });
    parts[0].querySelector("h1")?.after(make("button", { className: "main", onclick }, "Make these changes"));
  }
  replaceView(view, parts);
  byId("warnings", HTMLElement).replaceChildren(...warnings.map((warning) => make("li", {}, warning)));
  const first = view.querySelector("h1");
  Object.assign(verdict, { textContent: first?.textContent ?? "", className: first?.className ?? "" });
}

/**
 * Rough times follow a slider, and exact ones replace them when it rests.
 * @param {import("./types.js").Request} request
 * @param {() => boolean} isLatest
 */
async function refreshStrategies(request, isLatest) {
  strategies.classList.add("rough");
  for (const isQuick of [true, false]) {
    const reply = await askBeside({ ...request, view: "strategies", isQuick }, isLatest);
    if (!reply) return;
    strategies.replaceChildren(reply.page ? pageElement(reply.page) : "");
    if (isQuick) await pause();
  }
  if (isLatest()) strategies.classList.remove("rough");
}

/** A first answer comes at once. Advice and other long work follow when the changes have settled. */
async function refresh() {
  const mine = ++edition;
  const isLatest = () => mine === edition;
  cancelSlowWork();
  view.ariaBusy = "true";
  const request = structuredClone({ view: selectTab(state.view), editors: state.editors, overrides: state.overrides });
  const isSlow = SLOW_VIEWS.includes(request.view);
  if (isSlow) view.classList.add("stale");
  const compared = request.view === "answer" && refreshStrategies(request, isLatest);
  const first = await askQuickly({ ...request, view: isSlow ? "controls" : request.view, isQuick: true }, isLatest);
  if (first && (!isSlow || first.error)) show(first, isLatest());
  if (first && (isSlow || !first.controls) && (controlsAreStale || state.ask)) {
    const { controls, quiz } = isSlow ? first : ((await askQuickly({ ...request, view: "controls" }, isLatest)) ?? {});
    if (controls && isLatest()) show({ controls, quiz, error: first.error });
  }
  if (first && !first.error && (isSlow || VIEWS_WITH_ADVICE.includes(request.view))) {
    if (isSlow) view.classList.add("stale");
    await pause();
    const full = isLatest() ? await askSlowly(request) : undefined;
    if (full) show(full);
  }
  await compared;
  if (isLatest()) view.ariaBusy = "false";
}

/** Puts the state in the address, with its secrets hidden. */
async function remember() {
  const now = structuredClone(state);
  const reply = await askQuickly({ view: "share", editors: now.editors });
  if (!reply?.editors) throw new Error("Mend the error first: a link is made only from text that can be read.");
  history.replaceState(null, "", `#${await packed({ ...now, editors: reply.editors })}`);
  return reply;
}

function rememberSoon() {
  clearTimeout(addressTimer);
  // While the text cannot be read, the address keeps the last state that could.
  addressTimer = setTimeout(() => remember().catch(() => {}), 2 * SETTLE_MS);
}

/** @param {Partial<State>} changes */
function change(changes) {
  Object.assign(state, changes);
  notify("");
  refresh();
  rememberSoon();
}

/** @param {State} opened */
function open(opened) {
  state = opened;
  lastParsed = state.editors;
  controlsAreStale = true;
  queries.hidden = true;
  ask.value = state.ask;
  byId("note", HTMLElement).textContent = state.note;
  byId("exercise", HTMLElement).hidden = true;
  byId("answers", HTMLElement).hidden = verdict.hidden = Boolean(state.ask) && !state.guess;
  showEditors(state.editors);
  change({});
}

/** @type {import("./controls.js").OnSet} */
function setOverride(key, value) {
  if (value === undefined) delete state.overrides[key];
  else state.overrides[key] = value;
  controlsAreStale = value === undefined;
  change({});
}

/**
 * @param {EditorName} name
 * @param {string} text
 */
function edit(name, text) {
  try {
    const retyped = Object.keys(state.overrides).filter(
      (key) => typedValue(name, text, key) !== typedValue(name, lastParsed[name], key),
    );
    for (const key of retyped) delete state.overrides[key];
    lastParsed = { ...lastParsed, [name]: text };
  } catch {
    // The JSON is half typed, which the engine will say.
  }
  controlsAreStale = true;
  change({ editors: { ...state.editors, [name]: text } });
}

/** @param {{name: string, variant?: string, ask?: string, note?: string}} lesson */
async function openLesson({ name, variant = "", ask = "", note }) {
  const reply = await askQuickly({ view: "lesson", name, variant });
  if (!reply?.editors) return showRefusal(reply?.error);
  const title = variant ? `${name}, ${variant}` : name;
  open({
    ...blankState(),
    editors: reply.editors,
    view: ask ? "answer" : state.view,
    ask,
    note: note ?? `${title}: ${reply.note}`,
  });
}

/**
 * @param {File} file
 * @param {number} [query]
 */
async function openFile(file, query) {
  if (file.size > MOST_FILE_BYTES) {
    return showRefusal({
      message: `${file.name} is over 256 MiB, the limit in a browser. The joinsim command can read it.`,
    });
  }
  ++edition;
  const reply = await askSlowly({ view: "file", name: file.name, query }, file);
  view.ariaBusy = "false";
  if (!reply?.editors) return showRefusal(reply?.error);
  open({ ...blankState(), editors: reply.editors, note: [reply.note, ...(reply.warnings ?? [])].join(" ").trim() });
  const options = (reply.queries ?? []).map(({ id, label }) => new Option(label, String(id), false, id === query));
  queries.replaceChildren(new Option("Other queries", ""), ...options);
  queries.hidden = options.length < 2;
  queries.onchange = () => queries.value && openFile(file, Number(queries.value));
}

/** @param {DataTransfer | null} transfer */
function openTransfer(transfer) {
  const text = transfer?.getData("text/plain");
  const file = transfer?.files[0] ?? (text ? new File([text], "text") : undefined);
  if (file) openFile(file);
}

async function openAddress() {
  try {
    if (location.hash.length > 1) return open(await unpacked(location.hash.slice(1)));
    await openLesson({ name: FIRST_LESSON });
  } catch (failure) {
    view.replaceChildren();
    showRefusal({ message: `${/** @type {Error} */ (failure).message} Open a lesson to start again.` });
  }
}

async function share() {
  try {
    const { hidesSecrets } = await remember();
    const copied = await navigator.clipboard?.writeText(location.href).then(
      () => true,
      () => false,
    );
    notify(
      (copied ? "The link is copied." : "The link is in the address bar.") +
        (hidesSecrets ? " It leaves out what may be secret." : ""),
    );
  } catch (failure) {
    notify(/** @type {Error} */ (failure).message);
  }
}

/**
 * @param {string} id
 * @param {(HTMLOptionElement | HTMLOptGroupElement)[]} options each with a lesson, as JSON, for its value
 */
function fillMenu(id, options) {
  const menu = byId(id, HTMLSelectElement);
  menu.append(...options);
  menu.onchange = () => menu.value && openLesson(JSON.parse(menu.value));
  // Back at its title, it can open the same lesson afresh.
  menu.onblur = () => (menu.value = "");
}

async function fillMenus() {
  fillMenu(
    "exercises",
    EXERCISES.map((exercise) => new Option(exercise.title, JSON.stringify(exercise))),
  );
  const { lessons = [] } = (await askQuickly({ view: "lessons" })) ?? {};
  const groups = lessons.map(({ name, variants }) => {
    const options = (variants.length > 0 ? variants : [""]).map(
      (variant) => new Option(variant || name, JSON.stringify({ name, variant })),
    );
    return make("optgroup", { label: name }, ...options);
  });
  fillMenu("lessons", groups);
}

const picker = byId("file", HTMLInputElement);
picker.onchange = () => {
  if (picker.files?.[0]) openFile(picker.files[0]);
  picker.value = "";
};
byId("open", HTMLElement).onclick = () => picker.click();
byId("share", HTMLElement).onclick = share;
byId("cancel", HTMLElement).onclick = () => {
  ++edition;
  cancelAllWork();
  view.ariaBusy = "false";
  notify("Cancelled.");
};
ask.onchange = () => change({ ask: ask.value, guess: "" });
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  if (event.target instanceof HTMLTextAreaElement && !event.dataTransfer?.files.length) return;
  event.preventDefault();
  openTransfer(event.dataTransfer);
};
document.onpaste = (event) => {
  if (
    event.target instanceof HTMLTextAreaElement &&
    !event.clipboardData?.getData("text/plain").includes("== Physical Plan ==")
  )
    return;
  event.preventDefault();
  openTransfer(event.clipboardData);
};
onhashchange = openAddress;
watchEditors(edit);
watchTabs((chosen) => change({ view: chosen, film: 0, frame: 0 }));
openAddress().then(fillMenus);
