// The board as it is now. On a grid it shows each cell's value and best way, learned or exact.

import { lab, send, usePanel } from "../lab.js";
import { Card, html } from "../ui.js";
import { ended, number } from "../words.js";
import { Board } from "./board.js";
import { Segments } from "./controls.js";

/** @import { Children } from "../types.js" */

const SOURCES = [
  [false, "Learned"],
  [true, "Exact"],
];

/** Only the board, for a lesson that has not yet spoken of values. */
export function PlainBoard() {
  const board = usePanel("values")?.board;
  return html`<${Card} kind="values" title="The robot's world"
    aside=${board && html`<span class="score"><b>${number(board.reward)}</b> reward so far</span>`}>
    <div class="stage">
      ${board && html`<${Board} scene=${board} kind="learner" label="The board" marks=${lab.run.world.landmarks} />`}
      ${board?.ending && html`<span class="ending">${ended(board.ending)}</span>`}
    </div>
  <//>`;
}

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
          kind="learner" label="The board"
          marks=${world.landmarks} />`
      }
    </div>
    <p class="hint" id="caption">${values?.verdict ?? (world.solvable ? "Arrows point the way that it thinks is best." : `Its state now is “${values?.board.text ?? ""}”.`)}</p>
    ${children}
  <//>`;
}
