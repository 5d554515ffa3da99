/** @import {Reply, Request} from "./types.js" */

const compiled = fetch("joinsim.wasm")
  .then((response) => response.arrayBuffer())
  .then((bytes) => WebAssembly.compile(bytes));

/** A worker that answers one request at a time. */
export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {((reply: Reply | undefined) => void) | undefined} */
  #settle;

  /** @param {(share: number) => void} onProgress */
  constructor(onProgress) {
    this.onProgress = onProgress;
  }

  get isBusy() {
    return this.#settle !== undefined;
  }

  /**
   * Ends any request that is still running.
   * @param {Request} request
   * @param {File} [file]
   * @returns {Promise<Reply | undefined>} nothing if it is cancelled
   */
  ask(request, file) {
    this.cancel();
    return new Promise((resolve) => {
      this.#settle = resolve;
      compiled.then(
        (module) => this.#settle === resolve && this.#started().postMessage({ module, request, file }),
        (failure) => this.#stop({ error: { message: `This browser could not load the simulator: ${failure}` } }),
      );
    });
  }

  cancel() {
    if (this.isBusy) this.#stop(undefined);
  }

  #started() {
    if (this.#worker) return this.#worker;
    this.#worker = new Worker("worker.js", { type: "module" });
    this.#worker.onerror = () => this.#stop({ error: { message: "This browser could not start the simulator." } });
    this.#worker.onmessage = ({ data: { share, reply, crash } }) => {
      if (reply) this.#finish(reply);
      else if (!crash) this.onProgress(share);
      else {
        const message = `This is too large or too deeply nested for a browser (${crash}). Try the joinsim command.`;
        this.#stop({ error: { message } });
      }
    };
    return this.#worker;
  }

  /** @param {Reply | undefined} reply */
  #stop(reply) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#finish(reply);
  }

  /** @param {Reply | undefined} reply */
  #finish(reply) {
    const settle = this.#settle;
    this.#settle = undefined;
    settle?.(reply);
  }
}
