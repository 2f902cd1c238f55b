// One update, term by term. Every number here comes from the engine.

import { lab, send } from "../lab.js";
import { Empty, html, useEffect, useRef } from "../ui.js";
import { decimals, number, precise, spaced, typed } from "../words.js";

/** @import { Children, Terms, Update } from "../types.js" */

/** @param {{update: Update}} props */
export function Ledger({ update }) {
  const { terms, terminated } = update;
  if (!terms) {
    return html`<${Empty}>Press <b>Next step</b>, or steer with the arrow keys. The numbers of that one update will appear here.<//>`;
  }
  if (lab.run.delays_updates) {
    return html`<${Empty}>This step paid ${decimals(terms.reward)}. ${lab.run.settings.algorithm} waits for later rewards before it changes a value, so one step has no update of its own to show.<//>`;
  }
  /** @param {Exclude<keyof Terms, "action" | "explored" | "ending">} name */
  const term = (name) => html`<${Term} name=${name} value=${terms[name]} />`;
  const best = lab.run.settings.algorithm === "q-learning";
  return html`
    <dl class="ledger">
      <${Line} name="Current value" result=${term("value")}>what it thought <b>${spaced(terms.action)}</b> was worth<//>
      <${Line} name="Reward" result=${term("reward")}>what the world just gave it<//>
      <${Line} name=${best ? "Best future value" : "Future value"} result=${term("future")}>
        ${terminated ? "the episode is over, so there is no future" : best ? "the largest value in the next state" : `the next state, as ${lab.run.settings.algorithm} values it`}
      <//>
      <${Line} name="Target" rule="reward + γ × future" result=${term("td_target")}>
        ${term("reward")} + ${term("gamma")} × ${term("future")}
      <//>
      <${Line} name="Error" rule="target − current" result=${term("td_error")}>
        ${term("td_target")} − ${term("value")}
      <//>
      ${
        !lab.run.has_network
          ? html`<${Line} name="New value" rule="current + α × error" result=${term("new_value")}>
              ${term("value")} + ${term("alpha")} × ${term("td_error")}
            <//>`
          : html`<${Line} name="New value" result=${term("new_value")}>
              a network has no table to update: it learns from batches of remembered steps
            <//>`
      }
    </dl>
    ${terms.new_value === null ? html`<${Guess} key=${update.number} />` : html`<${Outcome} update=${update} terms=${terms} />`}`;
}

/** @param {{name: string, value: number | null}} props */
function Term({ name, value }) {
  const spelled = name === "alpha" || name === "gamma" ? precise : decimals;
  return html`<span class="term ${name}">${value === null ? "?" : spelled(value)}</span>`;
}

/** @param {{name: string, rule?: string, result: Children, children: Children}} props */
function Line({ name, rule, result, children }) {
  return html`<div>
    <dt>${name}${rule && html`<span class="rule"> = ${rule}</span>`}</dt>
    <dd class="how">${children}</dd>
    <dd class="is">${result}</dd>
  </div>`;
}

function Guess() {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  useEffect(() => {
    if (!lab.run.running) input.current?.focus({ preventScroll: true });
  }, []);
  /** @param {Event} event */
  const check = (event) => {
    event.preventDefault();
    const text = input.current?.value ?? "";
    send("predict", { value: Number.isFinite(typed(text)) ? typed(text) : text });
  };
  return html`<form class="guess" onSubmit=${check}>
    <input class="number" aria-label="The new value will be" placeholder="New value?" required ref=${input} />
    <button class="primary">Check</button>
    <button type="button" onClick=${() => send("predict", { value: null })}>Show me</button>
  </form>`;
}

/** @param {{update: Update, terms: Terms}} props */
function Outcome({ update: { guess, guessed_right }, terms }) {
  if (typeof guess === "number") {
    return html`<p role="status" class="marked ${guessed_right ? "good" : "bad"}">
      ${guessed_right ? `Yes, ${decimals(guess)} is right!` : `Not ${decimals(guess)}. Follow the lines above to see why.`}
    </p>`;
  }
  if (!lab.run.has_table) return null;
  if (!terms.td_error)
    return html`<p class="marked">The error is 0, so there is nothing to change.</p>`;
  const better = terms.td_error > 0;
  return html`<div class="nudge ${better ? "up" : "down"}" style="--share: ${terms.alpha}">
    <p>
      <b>${better ? "Better" : "Worse"} than it thought.</b>
      ${" "}The value moves ${number(100 * terms.alpha)}% of the way to the target.
    </p>
    <div class="way" aria-hidden="true"><span>current</span><i></i><span>target</span></div>
  </div>`;
}
