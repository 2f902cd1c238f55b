// The bar above a run: which world, Train, Step, how fast, and how far it has come.

import { lab, send } from "../lab.js";
import { html, Icon, useState } from "../ui.js";
import { whole } from "../words.js";
import { Select, Slider } from "./controls.js";
import { SettingsButton } from "./settings.js";

/** @param {{quiet?: boolean}} props `quiet` where another button is the obvious one */
export function Toolbar({ quiet }) {
  return html`<div class="toolbar">
    <${Transport} quiet=${quiet} /><${Speed} /><${WorldPicker} /><${Counters} />
  </div>`;
}

export function WorldPicker() {
  const { forms, run } = lab;
  const { algorithm } = forms.fields;
  return html`<div class="row picker">
    <${Select} label="World" value=${run.world.name} choices=${Object.keys(forms.worlds)}
      title=${forms.worlds[run.world.name].help}
      onChange=${(/** @type {string} */ world) => send("start", { setup: { world } })} />
    <${Select} label="Algorithm" value=${run.settings.algorithm} choices=${algorithm.choices}
      title=${algorithm.help}
      onChange=${(/** @type {string} */ name) => send("restart", { changes: { algorithm: name } })} />
    <${SettingsButton} />
  </div>`;
}

/** @param {{quiet?: boolean}} props */
export function Transport({ quiet }) {
  const { running, finished, steps } = lab.run;
  const label = running ? "Pause" : finished ? "Train more" : "Train";
  return html`<div class="row">
    <button class="train ${quiet ? "" : "primary"} ${steps || quiet ? "" : "inviting"}"
      onClick=${() => send(running ? "pause" : "play")}>
      <${Icon} name=${running ? "pause" : "play"} />${label}
    </button>
    ${!quiet && html`<button onClick=${() => send("step")}><${Icon} name="step" />Step</button>`}
    <button class="square" aria-label="Start over" title="Start over"
      onClick=${() => send("restart", { changes: {} })}><${Icon} name="restart" /></button>
  </div>`;
}

export function Speed() {
  const { speeds } = lab.forms;
  const [dragged, setDragged] = useState(/** @type {number | null} */ (null));
  const speed = dragged === null ? lab.run.speed : speeds[dragged];
  const words = speed ? `${whole(speed)} step${speed > 1 ? "s" : ""} a second` : "flat out";
  return html`<div class="field speed">
    <span>Speed <b>${words}</b></span>
    <${Slider} label="Speed" words=${words} value=${speeds.indexOf(speed)} low=${0}
      high=${speeds.length - 1} step=${1} onDrag=${setDragged}
      onChange=${(/** @type {number} */ place) => send("speed", { steps: speeds[place] })} />
  </div>`;
}

export function Counters() {
  const { episodes, steps, share_done } = lab.run;
  return html`<div class="counters">
    <dl>
      <div><dt>Episodes</dt><dd id="episodes">${whole(episodes)}</dd></div>
      <div><dt>Steps</dt><dd id="steps">${whole(steps)}</dd></div>
    </dl>
    <progress aria-label="Training done" value=${share_done}></progress>
  </div>`;
}
