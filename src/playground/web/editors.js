/** @import {EditorName, Editors, Place, Refusal} from "./types.js" */
import { byId, make } from "./dom.js";

/** @type {EditorName[]} */
const NAMES = ["query", "tables", "settings", "cluster", "more"];

/** @param {EditorName} name */
const editor = (name) => byId(name, HTMLTextAreaElement);

/** @param {(name: EditorName, text: string) => void} onEdit */
export function watchEditors(onEdit) {
  for (const name of NAMES) {
    Object.assign(editor(name), { spellcheck: false, autocapitalize: "off" });
    editor(name).oninput = () => onEdit(name, editor(name).value);
  }
}

/** @param {Editors} editors */
export function showEditors(editors) {
  for (const name of NAMES) editor(name).value = editors[name];
  editor("query").rows = Math.min(Math.max(editors.query.split("\n").length + 1, 3), 12);
  editor("query").wrap = editors.isPlan ? "off" : "soft";
  byId("query-title", HTMLElement).textContent = editors.isPlan ? "Spark's plan" : "SQL";
}

/**
 * What an editor's text says of a slider's key, so that typing another value there can take over from the slider.
 * @param {EditorName} name
 * @param {string} text
 * @param {string} key
 */
export function typedValue(name, text, key) {
  if (name === "settings") return text.split("\n").findLast((line) => line.includes(key));
  const path = key.split(".");
  if (name !== "more" && path.shift() !== name) return undefined;
  return JSON.stringify(path.reduce((part, step) => part?.[step], JSON.parse(text || "{}")));
}

/** @param {Place} place */
function select({ editor: name, line, column }) {
  const area = editor(name);
  const lines = area.value.split("\n");
  const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")];
  const start = before.join("\n").length;
  const word = /^"[^"]*"|^[\w.]+|^./.exec(area.value.slice(start));
  area.focus();
  area.setSelectionRange(start, start + (word?.[0].length ?? 0));
  area.scrollTop = (line - 2) * parseFloat(getComputedStyle(area).lineHeight);
}

/**
 * It stands under the editor that it is about. With nothing, it clears the last one.
 * @param {Refusal} [refusal]
 */
export function showRefusal(refusal) {
  const box = byId("error", HTMLElement);
  const place = refusal?.place;
  for (const name of NAMES) editor(name).ariaInvalid = String(place?.editor === name);
  box.hidden = !refusal;
  if (!refusal) return;
  // The lines after the first point at the place, which the button does better.
  box.replaceChildren(make("pre", {}, place ? refusal.message.split("\n")[0] : refusal.message));
  if (!place) return byId("note", HTMLElement).after(box);
  box.append(make("button", { onclick: () => select(place) }, `Go to line ${place.line}, column ${place.column}`));
  editor(place.editor).after(box);
  editor(place.editor).closest("details")?.setAttribute("open", "");
}
