// What passes between the page and src/playground/front.cpp.

/** @typedef {"query" | "tables" | "settings" | "cluster" | "more"} EditorName */
/** @typedef {Record<EditorName, string> & {isPlan: boolean}} Editors */

/**
 * All that a link holds.
 * @typedef {object} State
 * @property {Editors} editors
 * @property {Record<string, string>} overrides what the sliders set, by key
 * @property {string} view
 * @property {string} note shown above the editors
 * @property {string} ask the name of the question to predict, if this is an exercise
 * @property {string} guess
 * @property {number} film
 * @property {number} frame
 */

/**
 * @typedef {object} Request
 * @property {string} view
 * @property {Editors} [editors]
 * @property {Record<string, string>} [overrides]
 * @property {boolean} [isQuick] leave out the advice, and let the strategies' times be rough
 * @property {string} [name] of a lesson or a file
 * @property {string} [variant]
 * @property {number} [query] of a log
 */

/** @typedef {{editor: EditorName, line: number, column: number}} Place */
/** @typedef {{message: string, place?: Place | null}} Refusal */
/** @typedef {{html: string, tables: {markdown: string, csv: string}[]}} Page */
/** @typedef {{title: string, frames: {text: string, html: string}[]}} Film */
/** @typedef {{key: string, label: string, stops: {value: string, label: string}[], at: number, isList: boolean}} Control */
/** @typedef {{text: string, choices: string[], right: string}} Question */

/**
 * @typedef {object} Reply
 * @property {Refusal} [error]
 * @property {string[]} [warnings]
 * @property {Page} [page]
 * @property {object} [answer] the JSON of `run`
 * @property {Film[]} [films]
 * @property {Control[]} [controls]
 * @property {Record<string, Question>} [quiz]
 * @property {Editors} [editors]
 * @property {string} [note]
 * @property {boolean} [hidesSecrets]
 * @property {{name: string, variants: string[]}[]} [lessons]
 * @property {{id: number, label: string}[]} [queries]
 */

export {};
