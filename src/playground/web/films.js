/** @import {Film} from "./types.js" */
import { make } from "./dom.js";
import { pageElement } from "./report.js";

const FRAME_MS = 2200;
const MOVE_MS = 700;

/** @param {SVGGElement} chip */
function translationOf(chip) {
  const { e, f } = chip.transform.baseVal.getItem(0).matrix;
  return `translate(${e}px, ${f}px)`;
}

/**
 * Each row glides from where it was. A copy that is new sets out from the first of its kind.
 * @param {HTMLElement} screen
 * @param {HTMLElement} picture
 */
function replacePicture(screen, picture) {
  const before = Array.from(screen.querySelectorAll("g"), (chip) => [chip.dataset.row, translationOf(chip)]);
  screen.replaceChildren(picture);
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const chip of screen.querySelectorAll("g")) {
    const places = before.filter(([row]) => row === chip.dataset.row).map(([, place]) => place);
    if (places.includes(translationOf(chip))) continue;
    const keyframes = places.length > 0 ? { transform: [places[0] ?? "", translationOf(chip)] } : { opacity: [0, 1] };
    chip.animate(keyframes, { duration: MOVE_MS, easing: "ease-in-out" });
  }
}

/**
 * @param {Film[]} films
 * @param {{film: number, frame: number}} position is kept up to date
 * @param {() => void} onMove
 */
export function filmPlayer(films, position, onMove) {
  const narration = make("p", { className: "narration", ariaLive: "polite" });
  const screen = make("div");
  const slider = make("input", { type: "range", ariaLabel: "Step", oninput: () => step(slider.valueAsNumber) });
  const titles = films.map((film, index) => make("button", { onclick: () => step(0, index) }, film.title));
  const play = make("button", { onclick: () => (timer ? step(position.frame) : playFrom(position.frame + 1)) });
  const back = make("button", { onclick: () => step(position.frame - 1) }, "Back");
  const next = make("button", { className: "main", onclick: () => step(position.frame + 1) }, "Next");
  let timer = 0;

  /** @type {(wanted: number, count: number) => number} */
  const within = (wanted, count) => Math.max(0, Math.min(Math.floor(wanted), count - 1));

  /** @param {number} frame */
  function show(frame, film = position.film) {
    clearTimeout(timer);
    timer = 0;
    play.textContent = "Play";
    position.film = within(film, films.length);
    const { frames } = films[position.film];
    position.frame = within(frame, frames.length);
    titles.forEach((title, index) => (title.ariaPressed = String(index === position.film)));
    Object.assign(slider, { max: frames.length - 1, value: position.frame });
    narration.textContent = frames[position.frame].text;
    replacePicture(screen, pageElement({ html: frames[position.frame].html, tables: [] }));
  }

  /** @param {number} frame */
  function step(frame, film = position.film) {
    show(frame, film);
    onMove();
  }

  /** @param {number} frame */
  function playFrom(frame) {
    if (!screen.isConnected) return;
    const count = films[position.film].frames.length;
    step(frame % count);
    if (position.frame + 1 === count) return;
    play.textContent = "Pause";
    timer = setTimeout(() => playFrom(position.frame + 1), FRAME_MS);
  }

  show(position.frame);
  const rows = [titles, [back, next, play, slider]].map((row) => make("div", { className: "buttons" }, ...row));
  return make("div", {}, ...rows, narration, screen);
}
