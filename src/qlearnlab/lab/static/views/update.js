// One update: a single step, slowed down until every number can be checked.

import { lab } from "../lab.js";
import { Switch } from "../parts/controls.js";
import { Steering, StepButtons, Story } from "../parts/steps.js";
import { Toolbar } from "../parts/toolbar.js";
import { html, useState } from "../ui.js";

export function OneUpdate() {
  const [predicting, setPredicting] = useState(false);
  const canPredict = lab.run.has_table && !lab.run.delays_updates;
  return html`
    <${Toolbar} quiet />
    <${Story} predicting=${predicting && canPredict}>
      ${canPredict && html`<${Switch} on=${predicting} onChange=${setPredicting}>Let me predict<//>`}
    <//>
    <div class="toolbar"><${StepButtons} /><${Steering} /></div>`;
}
