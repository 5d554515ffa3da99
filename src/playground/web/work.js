// Decides which worker does what. One follows the sliders, and is never interrupted, since a new worker starts cold.
// The other does the long work, and is ended whenever its answer is no longer wanted.
/** @import {Reply, Request} from "./types.js" */
import { byId } from "./dom.js";
import { Engine } from "./engine.js";

const BEFORE_PROGRESS_MS = 400;

const busy = byId("busy", HTMLElement);
const progress = /** @type {HTMLProgressElement} */ (busy.querySelector("progress"));
const [quick, slow] = [0, 1].map(() => new Engine((share) => (progress.value = share)));
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** @param {Promise<Reply | undefined>} asked */
async function withProgress(asked) {
  progress.removeAttribute("value");
  const timer = setTimeout(() => (busy.hidden = false), BEFORE_PROGRESS_MS);
  const reply = await asked;
  clearTimeout(timer);
  if (!quick.isBusy && !slow.isBusy) busy.hidden = true;
  return reply;
}

/**
 * It waits for its turn, and is dropped if it is no longer wanted by then.
 * @param {Request} request
 * @returns {Promise<Reply | undefined>}
 */
export function askQuickly(request, isWanted = () => true) {
  const asked = queue.then(() => (isWanted() ? withProgress(quick.ask(request)) : undefined));
  queue = asked;
  return asked;
}

/**
 * @param {Request} request
 * @param {File} [file]
 */
export function askSlowly(request, file) {
  return withProgress(slow.ask(request, file));
}

export function cancelSlowWork() {
  slow.cancel();
}

export function cancelAllWork() {
  quick.cancel();
  slow.cancel();
}
