// The table: everything that the learner knows, as a spreadsheet and on the board.

import { lab } from "../lab.js";
import { Sheet } from "../parts/sheet.js";
import { Steering } from "../parts/steps.js";
import { Toolbar } from "../parts/toolbar.js";
import { ValueMap } from "../parts/values.js";
import { html } from "../ui.js";

export function Table() {
  return html`
    <${Toolbar} />
    <div class="columns tabled ${lab.run.world.solvable ? "mapped" : ""}"><${ValueMap}><${Steering} /><//><${Sheet} /></div>`;
}
