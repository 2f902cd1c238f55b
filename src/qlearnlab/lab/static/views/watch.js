// Watch: the learner plays beside a random agent while its curve grows.

import { lab, send } from "../lab.js";
import { Arena } from "../parts/arena.js";
import { Curve } from "../parts/curve.js";
import { Findings } from "../parts/findings.js";
import { Dials } from "../parts/settings.js";
import { Toolbar } from "../parts/toolbar.js";
import { html, Icon } from "../ui.js";

export function Watch() {
  return html`
    <${Toolbar} />
    <div class="columns watch">
      <div class="column"><${Arena} /><${Curve} /></div>
      <div class="column side"><${Dials} /><${Findings} fixable /><${Champion} /></div>
    </div>`;
}

function Champion() {
  const { champion } = lab.forms;
  if (JSON.stringify(lab.run.setup) === JSON.stringify(champion)) return null;
  return html`<button class="champion" onClick=${() => send("start", { setup: champion, train: true })}>
    <${Icon} name="trophy" /><b>Train the champion</b><span>The same rule, with better senses and rewards.</span>
  </button>`;
}
