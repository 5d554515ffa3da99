import { byId } from "./dom.js";

const tabs = Array.from(byId("tabs", HTMLElement).querySelectorAll("button"));

/** @param {(view: string) => void} onChoose */
export function watchTabs(onChoose) {
  tabs.forEach((tab, index) => {
    tab.onclick = () => onChoose(tab.dataset.view ?? "");
    tab.onkeydown = ({ key }) => {
      const other = tabs.at((index + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)) % tabs.length);
      if (other === tab) return;
      other?.focus();
      other?.click();
    };
  });
}

/**
 * @param {string} view
 * @returns {string} that view, or the first if there is no such tab
 */
export function selectTab(view) {
  const chosen = tabs.find((tab) => tab.dataset.view === view) ?? tabs[0];
  for (const tab of tabs)
    Object.assign(tab, { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 });
  byId("view", HTMLElement).ariaLabel = chosen.textContent;
  return chosen.dataset.view ?? "";
}
