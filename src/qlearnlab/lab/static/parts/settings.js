// Alpha, gamma and epsilon as dials, and every other setting in a form built from its declaration.

import { lab, send } from "../lab.js";
import { Card, html, Icon, useState } from "../ui.js";
import { GREEK, precise, titled } from "../words.js";
import { Dialog, NumberBox, Select, Slider } from "./controls.js";

/** @param {{names?: string[]}} props */
export function Dials({ names = Object.keys(lab.run.dials) }) {
  return html`<${Card} kind="dials" title="Turn the dials"
    aside=${html`<span class="hint">even while it trains</span>`}>
    <div class="each">${names.map((name) => html`<${Dial} key=${name} name=${name} />`)}</div>
  <//>`;
}

/** @param {{name: string}} props */
function Dial({ name }) {
  const { low, high, help } = lab.forms.fields[name];
  const [dragged, setDragged] = useState(/** @type {number | null} */ (null));
  const value = dragged ?? lab.run.dials[name];
  /** @param {unknown} chosen */
  const turn = (chosen) => send("dial", { name, value: chosen });
  return html`<div class="dial">
    <b class="greek" aria-hidden="true">${GREEK[name]}</b>
    <b>${titled(name)}</b>
    <${NumberBox} label="${titled(name)}, as a number" value=${precise(value)} onChange=${turn} />
    <${Slider} label=${titled(name)} value=${value} low=${low} high=${high} step=${0.01}
      onDrag=${setDragged} onChange=${turn} />
    <p class="hint">${help}</p>
  </div>`;
}

export function SettingsButton() {
  const [open, setOpen] = useState(false);
  return html`
    <button class="square" aria-label="All settings" title="All settings" onClick=${() => setOpen(true)}>
      <${Icon} name="sliders" />
    </button>
    ${
      open &&
      html`<${Dialog} title="All settings" onClose=${() => setOpen(false)}>
        <p class="hint">A change here starts the run over. Empty a box to get the world's own default.</p>
        <div class="settings">${lab.run.applying.map((name) => html`<${Setting} key=${name} name=${name} />`)}</div>
      <//>`
    }`;
}

/** @param {{name: string}} props */
function Setting({ name }) {
  const { help, choices } = lab.forms.fields[name];
  const value = String(lab.run.settings[name] ?? "");
  /** @param {unknown} chosen */
  const change = (chosen) => send("restart", { changes: { [name]: chosen } });
  return html`<div class="setting ${name in lab.run.setup ? "given" : ""}">
    ${
      choices
        ? html`<${Select} label=${name} value=${value} choices=${choices} onChange=${change} />`
        : html`<label class="field">
            <span>${name}</span><${NumberBox} label=${name} value=${value} onChange=${change} />
          </label>`
    }
    <p class="hint">${help}</p>
  </div>`;
}
