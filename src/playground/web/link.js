// The state, packed into the part of an address that is never sent to a server.
/** @import {State} from "./types.js" */

const PREFIX = "1.";
const MOST_BYTES = 8 << 20;

/** @returns {State} */
export function blankState() {
  const editors = { query: "", tables: "", settings: "", cluster: "", more: "", isPlan: false };
  return { editors, overrides: {}, view: "answer", note: "", ask: "", guess: "", film: 0, frame: 0 };
}

/** @param {State} state */
export async function packed(state) {
  const json = new Blob([JSON.stringify(state)]);
  if (json.size > MOST_BYTES) throw new Error("This scenario is too large for a link, which holds 8 MiB.");
  const stream = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * The known keys, where their values have the types of those in `blank`.
 * @template {object} Shape
 * @param {Shape} blank
 * @param {any} given
 * @returns {Shape}
 */
function shapedLike(blank, given) {
  const entries = Object.entries(blank).map(([key, value]) => [
    key,
    typeof given?.[key] === typeof value ? given[key] : value,
  ]);
  return Object.fromEntries(entries);
}

/**
 * A link may come from anyone, so its size and its shape are checked.
 * @param {string} text
 * @returns {Promise<State>}
 */
export async function unpacked(text) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new RangeError();
      output.enqueue(chunk);
    },
  });
  try {
    if (!text.startsWith(PREFIX)) throw new SyntaxError();
    const binary = atob(text.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
    const stream = bytes.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    const state = shapedLike(blankState(), await new Response(stream).json());
    const overrides = Object.entries(state.overrides ?? {}).filter(([, value]) => typeof value === "string");
    return {
      ...state,
      editors: shapedLike(blankState().editors, state.editors),
      overrides: Object.fromEntries(overrides),
    };
  } catch (cause) {
    const message =
      size > MOST_BYTES
        ? "This link holds more than 8 MiB, which is the playground's limit."
        : "This link is damaged. It may have been cut short when it was copied.";
    throw new Error(message, { cause });
  }
}
