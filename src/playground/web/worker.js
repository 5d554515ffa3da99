// Runs the engine away from the page, so that the page stays alive and long work can be ended.
// @ts-expect-error Emscripten writes this file.
import createEngine from "./joinsim.js";

const BETWEEN_PROGRESS_MS = 100;

/** @type {Promise<{answer: (request: string, file: Uint8Array | string, onProgress: (share: number) => void) => string}>} */
let engine;

onmessage = async ({ data: { module, request, file } }) => {
  try {
    engine ??= createEngine({
      /** @type {(imports: WebAssembly.Imports, take: (instance: WebAssembly.Instance) => void) => void} */
      instantiateWasm: (imports, take) => take(new WebAssembly.Instance(module, imports)),
    });
    let lastProgress = performance.now();
    /** @param {number} share */
    const onProgress = (share) => {
      if (performance.now() - lastProgress < BETWEEN_PROGRESS_MS) return;
      lastProgress = performance.now();
      postMessage({ share });
    };
    const bytes = file ? new Uint8Array(await file.arrayBuffer()) : "";
    postMessage({ reply: JSON.parse((await engine).answer(JSON.stringify(request), bytes, onProgress)) });
  } catch (failure) {
    postMessage({ crash: String(failure) });
  }
};
