// One step as a story in three cards: it senses, it acts, it learns.

import { lab, send, usePanel } from "../lab.js";
import { Card, Empty, html, Icon, useEffect } from "../ui.js";
import { decimals, ended, spaced } from "../words.js";
import { Board } from "./board.js";
import { Ledger } from "./ledger.js";

/** @import { Children, Moment, Update } from "../types.js" */

/** @type {Record<string, string>} */
const KEYS = { ArrowUp: "north", ArrowRight: "east", ArrowDown: "south", ArrowLeft: "west" };

/** @param {{predicting: boolean, children?: Children}} props */
export function Story({ predicting, children }) {
  const update = usePanel("update", { predicting });
  if (!update) return null;
  const { before, after, terms } = update;
  const leading = lab.run.settings.algorithm === "q-learning" && !update.terminated;
  return html`<div class="story">
    <${Card} kind="moment" title=${html`<i class="numeral">1</i>It senses`}
      aside=${html`<span class="hint">the state</span>`}>
      <${Sensed} moment=${before} label="The state" marked=${terms?.action} kind="value" />
    <//>
    <${Card} kind="moment" title=${html`<i class="numeral">2</i>It acts`}
      aside=${terms && html`<${Choice} update=${update} />`}>
      ${
        after
          ? html`<${Sensed} moment=${update.terminated ? { ...after, values: null } : after}
              label="The next state" marked=${leading && bestOf(after)} kind="future" />`
          : html`<${Empty}>Take a step to see what it does.<//>`
      }
    <//>
    <${Card} kind="learns" title=${html`<i class="numeral">3</i>It learns`} aside=${children}>
      <${Ledger} update=${update} />
    <//>
  </div>`;
}

/** @param {Moment} moment */
function bestOf({ values }) {
  const numbers = values?.map((value) => value ?? Number.NEGATIVE_INFINITY) ?? [];
  return lab.run.world.actions[numbers.indexOf(Math.max(...numbers))];
}

/** @param {{update: Update}} props */
function Choice({ update: { before, terms, steered, reversed } }) {
  const tied = (before.values ?? []).filter((value) => value === terms?.value).length > 1;
  const own = tied ? "one of a tie" : "its best guess";
  const why = steered ? "you steered" : terms?.explored ? "exploring at random" : own;
  return html`<span class="tag ${terms?.explored ? "explored" : ""}">
    <b>${spaced(terms?.action ?? "")}</b>${reversed && ", so straight on"}: ${why}
  </span>`;
}

/** @param {{moment: Moment, label: string, marked?: string | false, kind: string}} props */
function Sensed({ moment: { board, marks, senses, values, untried }, label, marked, kind }) {
  const { actions, landmarks } = lab.run.world;
  return html`
    <div class="stage">
      <${Board} scene=${board} kind="learner" label=${label} marks=${[...landmarks, ...marks]} />
      ${board.ending && html`<span class="ending">${ended(board.ending)}</span>`}
    </div>
    <ul class="senses" aria-label=${label}>
      ${senses.map(({ name, words }) => html`<li><span>${spaced(name)}</span> ${words}</li>`)}
    </ul>
    ${values && html`<p class="hint">What each action is worth here${untried.includes(true) ? " (faint: not tried yet)" : ""}</p>`}
    <dl class="q-row">
      ${values?.map(
        (value, column) =>
          value !== null &&
          html`<div class=${actions[column] === marked ? kind : ""}>
            <dt>${spaced(actions[column])}</dt><dd class=${untried[column] ? "untried" : ""}>${decimals(value)}</dd>
          </div>`,
      )}
    </dl>`;
}

export function StepButtons() {
  return html`<div class="row">
    <button class="primary" onClick=${() => send("step")}><${Icon} name="step" />Next step</button>
    <button onClick=${() => send("seek")}><${Icon} name="skip" />Skip to a score or a crash</button>
  </div>`;
}

/** Steering by hand: a button for each action, and the arrow keys. */
export function Steering() {
  useEffect(() => {
    /** @param {KeyboardEvent} event */
    const steer = (event) => {
      const target = /** @type {HTMLInputElement} */ (event.target);
      const busy = target.closest("select, dialog, .sheet") || target.value;
      if (!(event.key in KEYS) || busy || event.altKey || event.metaKey) return;
      event.preventDefault();
      send("step", { direction: KEYS[event.key] });
    };
    addEventListener("keydown", steer);
    return () => removeEventListener("keydown", steer);
  }, []);
  return html`<div class="row steering" role="group" aria-label="Steer it yourself">
    <span class="hint">Steer with the arrow keys, or</span>
    ${lab.run.world.actions.map(
      (name, action) =>
        html`<button onClick=${() => send("step", { action })}>${spaced(name)}</button>`,
    )}
  </div>`;
}
