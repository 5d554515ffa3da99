// Decides which worker does what. Two follow the sliders, and are never interrupted, since a new worker starts cold.
// A third does the long work, and is ended whenever its answer is no longer wanted.
/** @import {Reply, Request} from "./types.js" */
import { byId } from "./dom.js";
import { Engine } from "./engine.js";

const BEFORE_PROGRESS_MS = 400;

const busy = byId("busy", HTMLElement);
const progress = /** @type {HTMLProgressElement} */ (busy.querySelector("progress"));
const engines = [0, 1, 2].map(() => new Engine((share) => (progress.value = share)));
const [quick, beside, slow] = engines;

/** @param {Promise<Reply | undefined>} asked */
async function withProgress(asked) {
  progress.removeAttribute("value");
  const timer = setTimeout(() => (busy.hidden = false), BEFORE_PROGRESS_MS);
  const reply = await asked;
  clearTimeout(timer);
  if (!engines.some((engine) => engine.isBusy)) busy.hidden = true;
  return reply;
}

/**
 * A request waits for its turn, and is dropped if it is no longer wanted by then.
 * @param {Engine} engine
 * @returns {(request: Request, isWanted?: () => boolean) => Promise<Reply | undefined>}
 */
function queueFor(engine) {
  /** @type {Promise<Reply | undefined>} */
  let last = Promise.resolve(undefined);
  return (request, isWanted = () => true) =>
    (last = last.then(() => (isWanted() ? withProgress(engine.ask(request)) : undefined)));
}

export const askQuickly = queueFor(quick);
export const askBeside = queueFor(beside);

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
  for (const engine of engines) engine.cancel();
}
