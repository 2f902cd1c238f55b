// A design being edited: what the agent senses, its rewards, and how it then scores.

import { lab, send, usePanel } from "../lab.js";
import { Busy, Card, Empty, html, Icon, useEffect, useState } from "../ui.js";
import { huge, scored, spaced } from "../words.js";
import { NumberBox } from "./controls.js";

/**
 * @import { Setup, World } from "../types.js"
 * @typedef {{setup: Setup, options: Setup, world?: World, problem?: string,
 *   change: (changes: Setup) => void}} Draft
 */

/**
 * A set-up that is being edited, with the world that the server says it makes.
 * @param {Setup} setup
 * @param {(setup: Setup) => void} setSetup
 * @returns {Draft}
 */
export function useDraft(setup, setSetup) {
  const [seen, setSeen] = useState(/** @type {{world?: World, problem?: string}} */ ({}));
  useEffect(() => {
    const ask = async () => {
      const { result } = await send("preview", { setup });
      setSeen((last) => ({ world: last.world, ...result }));
    };
    const timer = setTimeout(ask, 40); // Painting changes it at every cell.
    return () => clearTimeout(timer);
  }, [setup]);
  const rewards = { ...seen.world?.options.rewards, ...setup.rewards };
  const options = { ...seen.world?.options, ...setup, rewards };
  return { ...seen, setup, options, change: (changes) => setSetup({ ...setup, ...changes }) };
}

/** @param {{draft: Draft}} props */
export function Sensors({ draft: { options, change } }) {
  /** @type {string[]} */
  const ticked = options.sensors ?? [];
  /** @param {string} name */
  const toggle = (name) =>
    change({
      sensors: ticked.includes(name) ? ticked.filter((each) => each !== name) : [...ticked, name],
    });
  return html`<div class="sensors" role="group" aria-label="Sensors">
    ${Object.entries(lab.forms.sensors).map(
      ([name, { help, size }]) => html`<label key=${name}>
        <input type="checkbox" value=${name} checked=${ticked.includes(name)} onChange=${() => toggle(name)} />
        <b>${spaced(name)}</b><span class="times">× ${size ? huge(size) : "?"}</span>
        <span class="hint">${help}</span>
      </label>`,
    )}
  </div>`;
}

/** @param {{draft: Draft}} props */
export function Rewards({ draft: { setup, options, world, change } }) {
  const [pointed, setPointed] = useState("food");
  const help = world?.is_snake && lab.forms.snake_rewards[pointed];
  /** @param {string} name @param {unknown} value */
  const pay = (name, value) => {
    const pairs = Object.entries({ ...setup.rewards, [name]: value });
    change({ rewards: Object.fromEntries(pairs.filter(([, each]) => each !== null)) });
  };
  return html`<fieldset class="numbers">
    <legend>Rewards</legend>
    ${Object.entries(options.rewards).map(
      ([name, value]) => html`<label class="field" key=${name}
        onPointerEnter=${() => setPointed(name)} onFocusIn=${() => setPointed(name)}>
        <span>${name}</span>
        <${NumberBox} label="Reward for ${name}" value=${value}
          onChange=${(/** @type {unknown} */ chosen) => pay(name, chosen)} />
      </label>`,
    )}
    ${help && html`<p class="hint"><b>${pointed}:</b> ${help}</p>`}
  </fieldset>`;
}

/** The number of states, and the button that trains the design. @param {{draft: Draft}} props */
export function Launch({ draft: { setup, world, problem } }) {
  const { running, share_done } = lab.run;
  let size = html`<b id="states">${world?.size ? huge(world.size) : "?"}</b> possible states`;
  if (problem) size = html`<span class="problem">${problem}</span>`;
  return html`<div class="launch">
    <p role="status">${size}</p>
    <button class="primary" disabled=${Boolean(problem)} onClick=${() => send("design", { setup })}>
      <${Icon} name="play" />Train this design
    </button>
    ${running && html`<progress aria-label="Training done" value=${share_done}></progress>`}
  </div>`;
}

/** @param {{snakes: boolean, onPick?: (setup: Setup) => void}} props */
export function Scoreboard({ snakes, onPick }) {
  const { designs: all = [], waiting } = usePanel("scoreboard") ?? {};
  const designs = all.filter((design) => design.is_snake === snakes);
  const best = Math.max(1e-9, ...designs.map((design) => design.score));
  const unit = designs[0]?.score_name;
  return html`<${Card} kind="scoreboard" title="Scoreboard"
    aside=${waiting ? html`<${Busy}>Training and testing…<//>` : unit && html`<span class="hint">${unit === "goals" ? "reach the flag" : `${unit} a game`}, in a test</span>`}>
    ${!designs.length && html`<${Empty}>Train a design, and its score appears here. Then try to beat it.<//>`}
    <ol class="scrolls" tabindex=${designs.length ? 0 : null} aria-label="Designs, best first">
      ${designs.map(
        ({ number: id, setup, label, detail, score }) => html`
          <li key=${id} class=${id === lab.run.number ? "latest" : ""} style="--share: ${Math.max(0, score) / best}">
            <button disabled=${!onPick} title="Edit this design" onClick=${() => onPick?.(setup)}>
              <b>${label}</b><span class="hint">${detail}</span><b class="points">${scored(score, unit)}</b>
            </button>
          </li>`,
      )}
    </ol>
  <//>`;
}
