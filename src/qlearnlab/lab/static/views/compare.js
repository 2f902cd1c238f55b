// Compare: one setting, several values, many seeds.

import { lab, send } from "../lab.js";
import { Results } from "../parts/comparison.js";
import { inputOf, NumberBox, Select } from "../parts/controls.js";
import { WorldPicker } from "../parts/toolbar.js";
import { Card, html, Icon, useState } from "../ui.js";

export function Compare() {
  return html`<div class="columns compared"><${Question} /><${Results} /></div>`;
}

function Question() {
  const { fields, suggestions } = lab.forms;
  const [name, setName] = useState("epsilon");
  const [values, setValues] = useState(suggestions.epsilon);
  const [seeds, setSeeds] = useState(20);
  /** @param {string} chosen */
  const choose = (chosen) => {
    setName(chosen);
    setValues(suggestions[chosen] ?? fields[chosen].choices?.join(", ") ?? "");
  };
  /** @param {Event} event */
  const compare = (event) => {
    event.preventDefault();
    send("compare", { name, values, seeds });
  };
  const names = lab.run.applying.filter((each) => each !== "seed");
  return html`<${Card} kind="question" title="Which value works best?">
    <${WorldPicker} />
    <p class="hint">${lab.forms.worlds[lab.run.world.name].help}</p>
    <form onSubmit=${compare}>
      <${Select} label="Setting to vary" value=${name} choices=${names} onChange=${choose} />
      <p class="hint">${fields[name].help}</p>
      <label class="field">
        <span>Values, with commas between</span>
        <input required value=${values} onInput=${(/** @type {Event} */ event) => setValues(inputOf(event).value)} />
      </label>
      <label class="field">
        <span>Seeds</span><${NumberBox} label="Seeds" value=${seeds} onChange=${setSeeds} />
      </label>
      <p class="hint">A seed fixes an agent's luck. Every value gets the same seeds, so the test is fair.</p>
      <button class="primary"><${Icon} name="play" />Compare</button>
    </form>
  <//>`;
}
