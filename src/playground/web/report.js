// Shows the engine's HTML, which it has escaped, with buttons that save its tables and pictures.
/** @import {Page} from "./types.js" */
import { make } from "./dom.js";

/**
 * @param {string} label
 * @param {string} name
 * @param {string} type
 * @param {() => string} content
 */
function saveButton(label, name, type, content) {
  const onclick = () => {
    const href = URL.createObjectURL(new Blob([content()], { type }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return make("button", { onclick, title: `Save as ${name}` }, label);
}

/** @param {Page} page */
export function pageElement({ html, tables }) {
  const element = make("div", { innerHTML: html });
  element.querySelectorAll("table").forEach((table, index) => {
    const markdown = saveButton("Markdown", "joinsim-table.md", "text/markdown", () => tables[index].markdown);
    const csv = saveButton("CSV", "joinsim-table.csv", "text/csv", () => tables[index].csv);
    table.parentElement?.after(make("div", { className: "exports" }, markdown, csv));
  });
  for (const svg of element.querySelectorAll("svg")) {
    const save = saveButton("SVG", "joinsim-figure.svg", "image/svg+xml", () =>
      new XMLSerializer().serializeToString(svg),
    );
    svg.closest("figure")?.append(make("div", { className: "exports" }, save));
  }
  // The address holds the state, so a link within the page must leave it alone.
  element.onclick = (event) => {
    const anchor = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
    if (!anchor) return;
    event.preventDefault();
    const target = document.getElementById(anchor.slice(1));
    const fold = target?.closest("details");
    fold?.setAttribute("open", "");
    fold?.querySelector("summary")?.focus();
    (fold ?? target)?.scrollIntoView({ block: "center" });
  };
  return element;
}

/**
 * What was unfolded stays so while a slider moves. What lies below the window is marked, so that its layout can wait.
 * @param {HTMLElement} view
 * @param {HTMLElement[]} parts
 */
export function replaceView(view, parts) {
  const unfolded = new Set(Array.from(view.querySelectorAll("details[open] > div"), (part) => part.id));
  const blocks = () => Array.from(view.querySelectorAll(":scope > div > *"));
  const firstUnseen = blocks().findIndex((block) => block.getBoundingClientRect().top > innerHeight);
  view.replaceChildren(...parts);
  if (firstUnseen > 0)
    blocks()
      .slice(firstUnseen)
      .forEach((block) => block.classList.add("later"));
  for (const fold of view.querySelectorAll("details")) fold.open = unfolded.has(fold.querySelector("div")?.id ?? "");
}
