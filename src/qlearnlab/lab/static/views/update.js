// One update: a single step, slowed down until every number can be checked.

import { lab } from "../lab.js";
import { Switch } from "../parts/controls.js";
import { Steering, StepButtons, Story } from "../parts/steps.js";
import { Toolbar } from "../parts/toolbar.js";
import { html, useState } from "../ui.js";

export function OneUpdate() {
  const [predicting, setPredicting] = useState(false);
  const { has_table } = lab.run;
  return html`
    <${Toolbar} quiet />
    <${Story} predicting=${predicting && has_table}>
      ${has_table && html`<${Switch} on=${predicting} onChange=${setPredicting}>Let me predict<//>`}
    <//>
    <div class="toolbar"><${StepButtons} /><${Steering} /></div>`;
}
