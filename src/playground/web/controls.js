/** @import {Control} from "./types.js" */
import { byId, make } from "./dom.js";

/** @typedef {(key: string, value: string | undefined) => void} OnSet nothing goes back to the editor's value */

/**
 * @param {Control} control
 * @param {boolean} isOverridden
 * @param {OnSet} onSet
 */
function controlElement({ key, label, stops, at, isList }, isOverridden, onSet) {
  const id = `control-${key}`;
  const shown = make("output", { ariaHidden: "true" }, isList ? "" : stops[at].label);
  const undo = make("button", { hidden: !isOverridden, ariaLabel: `Undo ${label}` }, "undo");
  const input = isList
    ? make("select", { id }, ...stops.map((stop, index) => new Option(stop.label, String(index))))
    : make("input", { id, type: "range", max: stops.length - 1, ariaValueText: stops[at].label });
  input.value = String(at);
  input.oninput = () => {
    const stop = stops[Number(input.value)];
    if (!isList) shown.value = input.ariaValueText = stop.label;
    undo.hidden = false;
    onSet(key, stop.value);
  };
  undo.onclick = () => {
    input.focus();
    onSet(key, undefined);
  };
  return make("div", { className: "control", title: key }, make("label", { htmlFor: id }, label), shown, undo, input);
}

/**
 * @param {Control[]} controls
 * @param {Record<string, string>} overrides
 * @param {OnSet} onSet
 */
export function showControls(controls, overrides, onSet) {
  const focused = document.activeElement?.id;
  const elements = controls.map((control) => controlElement(control, control.key in overrides, onSet));
  // An override with no slider, as for a table that has since been renamed, must still be undoable.
  const strays = Object.keys(overrides).filter((key) => !controls.some((control) => control.key === key));
  const undoes = strays.map((key) => make("button", { onclick: () => onSet(key, undefined) }, `Undo ${key}`));
  byId("controls", HTMLElement).replaceChildren(...elements, ...undoes);
  if (focused?.startsWith("control-")) document.getElementById(focused)?.focus();
}
