// The learner beside a random agent, now or as it was.

import { lab, send, usePanel } from "../lab.js";
import { html, useState } from "../ui.js";
import { counted, ended, number, whole } from "../words.js";
import { Board } from "./board.js";
import { Segments } from "./controls.js";

/** @import { Children, Game } from "../types.js" */

const STEPS_A_SECOND = { snake: 16, grid: 6 };
const PACES = [
  [0, "Hold"],
  [1, "1×"],
  [5, "5×"],
  [40, "40×"],
];
const STILL = matchMedia("(prefers-reduced-motion: reduce)").matches;

export function Arena() {
  const [pace, setPace] = useState(STILL ? 0 : 1);
  const { world, steps } = lab.run;
  const boards = usePanel("boards", {
    pace: pace * STEPS_A_SECOND[world.is_snake ? "snake" : "grid"],
  });
  if (!boards) return html`<section class="card arena"></section>`;

  const { live, exploring, earlier, recalled } = boards;
  let doing = recalled ? `after ${counted(recalled, "episode")}` : "playing its best";
  if (live) doing = steps ? (exploring ? "exploring" : "learning") : "knows nothing yet";
  const memories = [...earlier.map((episodes) => [episodes, whole(episodes)]), [null, "Now"]];

  return html`<section class="card arena">
    <${Player} kind="learner" name="The learner" doing=${doing} game=${boards.learner} />
    <${Player} kind="random" name="A random agent" doing="never learns" game=${boards.random} />
    <footer>
      ${
        steps
          ? html`
            <div class="row">
              <span class="hint">See it after episode</span>
              <${Segments} label="See it after episode" value=${recalled} choices=${memories}
                onChange=${(/** @type {number} */ episodes) => send("recall", { episodes })} />
            </div>
            <div class="row">
              <span class="hint">Replay</span>
              <${Segments} label="Replay speed" value=${pace} choices=${PACES} onChange=${setPace} />
            </div>`
          : html`<p>No one tells it the rules: it gets only rewards. Press <b>Train</b>, and watch it work them out.</p>`
      }
    </footer>
  </section>`;
}

/** @param {{kind: string, name: string, doing: Children, game: Game}} props */
function Player({ kind, name, doing, game }) {
  const { score_name, landmarks } = lab.run.world;
  const [figure, unit] = score_name === "goals" ? [game.length, "steps"] : [game.score, score_name];
  const aspect = game.tiles[0].length / game.tiles.length;
  return html`<div class="player ${kind}" style="--aspect: ${aspect}"><div>
    <header>
      <h2>${name}</h2>
      <span class="tag">${doing}</span>
      <span class="score"><b>${number(figure)}</b> ${unit}</span>
    </header>
    <div class="stage">
      <${Board} scene=${game} kind=${kind} label=${name} marks=${landmarks} />
      ${game.ending && html`<span class="ending">${ended(game.ending)} after ${counted(game.length, "step")}</span>`}
    </div>
  </div></div>`;
}
