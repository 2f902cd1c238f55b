// The board as it is now. On a grid it shows each cell's value and best way, learned or exact.

import { lab, send, usePanel } from "../lab.js";
import { Card, html } from "../ui.js";
import { Board } from "./board.js";
import { Segments } from "./controls.js";

/** @import { Children } from "../types.js" */

const SOURCES = [
  [false, "Learned"],
  [true, "Exact"],
];

/** @param {{children?: Children}} props */
export function ValueMap({ children }) {
  const values = usePanel("values");
  const { world, exact, running, watchable } = lab.run;
  const aside =
    world.solvable &&
    html`<${Segments} label="Which values" value=${exact} choices=${SOURCES}
      onChange=${(/** @type {boolean} */ on) => send("exact", { on })} />`;
  const blurred = world.solvable && running && !watchable;
  return html`<${Card} kind="values" title=${world.solvable ? "What each place is worth" : "The board"} aside=${aside}>
    <div class="stage">
      ${
        values &&
        html`<${Board} scene=${blurred ? { tiles: values.board.tiles } : values.board} cells=${values.cells}
          kind="learner ${values.cells.length ? "valued" : ""}" label="The board"
          marks=${world.landmarks} />`
      }
    </div>
    <p class="hint" id="caption">${values?.verdict ?? (world.solvable ? "Arrows point the way that it thinks is best." : `Its state now is “${values?.board.text ?? ""}”.`)}</p>
    ${children}
  <//>`;
}
