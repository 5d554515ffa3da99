/** @import {Question} from "./types.js" */
import { make } from "./dom.js";

/** Each is a lesson's variant, and a question about it. The simulator gives the answer. */
export const EXERCISES = [
  {
    title: "A small table",
    name: "what-moves",
    variant: "default",
    ask: "plan",
    note: "10 million orders meet 300 products. No hint is given.",
  },
  {
    title: "A selective filter",
    name: "threshold",
    variant: "filter-keeps-1%",
    ask: "plan",
    note: "The products take 40 MB, and a filter keeps 1% of them. The threshold is 10 MB, and AQE is off.",
  },
  {
    title: "The same, with AQE",
    name: "aqe-switch",
    variant: "aqe-on",
    ask: "plan",
    note: "A filter leaves 8 MB of 500 MB of products, and AQE is on.",
  },
  {
    title: "A hint on an alias",
    name: "hints",
    variant: "name-behind-alias",
    ask: "plan",
    note: "The hint names the table, and the query gives it an alias. Automatic broadcasts are off.",
  },
  {
    title: "A large broadcast",
    name: "driver-out-of-memory",
    variant: "hinted",
    ask: "outcome",
    note: "A hint broadcasts 10 GB of products, and the driver has 4 GB. Afterwards, make the job succeed.",
  },
  {
    title: "A skewed hash table",
    name: "shuffled-hash",
    variant: "skewed-hinted",
    ask: "outcome",
    note: "40% of the refunds have one key, and a shuffled hash join is asked for. Afterwards, try another strategy.",
  },
  {
    title: "One busy customer",
    name: "hot-key",
    variant: "aqe-off",
    ask: "time",
    note: "90% of 1 TB of orders belong to one customer. There are 400 cores, and AQE is off. Afterwards, turn it on.",
  },
  {
    title: "NULL keys",
    name: "null-keys",
    variant: "left",
    ask: "time",
    note: "40% of 200 GB of orders have no customer, in a left join on 200 cores. The inner join takes about a minute.",
  },
  {
    title: "NOT IN",
    name: "what-is-missing",
    variant: "not-in",
    ask: "rows",
    note: "Which of four customers have no order? Look at the tables first: one order has no customer.",
  },
];

/**
 * @param {Question} question
 * @param {string} guess is empty until one is made
 * @param {(guess: string) => void} onGuess
 */
export function exerciseParts({ text, choices, right }, guess, onGuess) {
  const title = make("h2", {}, `Predict: ${text}`);
  if (!guess) {
    const buttons = choices.map((choice) => make("button", { onclick: () => onGuess(choice) }, choice));
    return [title, make("div", { className: "buttons" }, ...buttons)];
  }
  const result = guess === right ? "That is what happens." : `As the scenario stands, the answer is: ${right}.`;
  return [title, make("p", { className: guess === right ? "good" : "caution" }, `You said: ${guess}. ${result}`)];
}
