// Design: choose what a snake senses, or paint a map, and see how well it learns.

import { lab } from "../lab.js";
import { NumberBox, Segments, Select, Switch } from "../parts/controls.js";
import { Curve } from "../parts/curve.js";
import { Launch, Rewards, Scoreboard, Sensors, useDraft } from "../parts/designer.js";
import { Painter } from "../parts/painter.js";
import { ValueMap } from "../parts/values.js";
import { Card, html, useState } from "../ui.js";

/**
 * @import { Setup } from "../types.js"
 * @import { Draft } from "../parts/designer.js"
 */

const KINDS = [
  ["snake", "A snake"],
  ["map", "A map"],
];

/** The drafts outlive a visit to another view, and a reload. */
function useDrafts() {
  const [drafts, setDrafts] = useState(
    () =>
      JSON.parse(sessionStorage.getItem("drafts") ?? "null") ?? {
        kind: "snake",
        ...lab.forms.drafts,
      },
  );
  /** @param {Setup} changes */
  const change = (changes) => {
    sessionStorage.setItem("drafts", JSON.stringify({ ...drafts, ...changes }));
    setDrafts({ ...drafts, ...changes });
  };
  return [drafts, change];
}

export function Design() {
  const [drafts, change] = useDrafts();
  const { kind } = drafts;
  const isSnake = kind === "snake";
  /** @param {Setup} setup */
  const edit = (setup) => change({ [kind]: setup });
  const draft = useDraft(drafts[kind], edit);
  const ready = draft.world?.is_snake === isSnake;
  const kinds = html`<${Segments} label="What to design" value=${kind} choices=${KINDS}
    onChange=${(/** @type {string} */ chosen) => change({ kind: chosen })} />`;
  return html`<div class="columns designed">
    <${Card} kind="designer" title=${isSnake ? "What would you need to know, to play blindfolded?" : "Paint a world"} aside=${kinds}>
      ${ready && html`<${isSnake ? SnakeForm : MapForm} draft=${draft} edit=${edit} />`}
      <${Launch} draft=${draft} />
    <//>
    <div class="column">
      <${Scoreboard} snakes=${isSnake} onPick=${edit} />
      ${!isSnake && lab.run.world.solvable ? html`<${ValueMap} />` : html`<${Curve} />`}
    </div>
  </div>`;
}

/** @param {{draft: Draft}} props */
function SnakeForm({ draft }) {
  const { options, change } = draft;
  return html`
    <${Sensors} draft=${draft} />
    <div class="row wraps options">
      <${Rewards} draft=${draft} />
      <fieldset class="numbers">
        <legend>Board</legend>
        <${Option} draft=${draft} name="width" /><${Option} draft=${draft} name="height" />
        <${Switch} on=${options.wrap} onChange=${(/** @type {boolean} */ wrap) => change({ wrap })}>Wrap<//>
      </fieldset>
    </div>`;
}

/** @param {{draft: Draft, edit: (setup: Setup) => void}} props */
function MapForm({ draft, edit }) {
  const { options, change } = draft;
  const { worlds } = lab.forms;
  const takers = Object.keys(worlds).filter((name) => worlds[name].options.includes("map"));
  // A run file may bring such a map. The painter would show it wrongly.
  if (/[^.#SGH]/.test(options.map.join(""))) {
    return html`<p>This map has prizes or thin walls, so it cannot be painted.</p>
      <button onClick=${() => edit(lab.forms.drafts.map)}>Paint a new map</button>`;
  }
  return html`
    <${Painter} tiles=${options.map} onChange=${(/** @type {string[]} */ map) => change({ map })} />
    <div class="row wraps options">
      <${Rewards} draft=${draft} />
      <fieldset class="numbers">
        <legend>Moves</legend>
        <${Select} label="agent" value=${options.world} choices=${takers}
          onChange=${(/** @type {string} */ world) => edit({ world, map: options.map, slip: options.slip })} />
        <${Option} draft=${draft} name="slip" />
      </fieldset>
    </div>`;
}

/** @param {{draft: Draft, name: string}} props */
function Option({ draft: { options, change }, name }) {
  return html`<label class="field" title=${lab.forms.fields[name].help}>
    <span>${name}</span>
    <${NumberBox} label=${name} value=${options[name] ?? ""}
      onChange=${(/** @type {unknown} */ value) => change({ [name]: value })} />
  </label>`;
}
