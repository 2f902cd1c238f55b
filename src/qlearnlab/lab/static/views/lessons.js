// Lessons: short paths that show only the controls they need. The server marks every answer.

import { lab, send, usePanel } from "../lab.js";
import { Arena } from "../parts/arena.js";
import { Results } from "../parts/comparison.js";
import { Curve } from "../parts/curve.js";
import { Launch, Rewards, Scoreboard, Sensors, useDraft } from "../parts/designer.js";
import { Findings } from "../parts/findings.js";
import { Guide } from "../parts/guide.js";
import { Dials } from "../parts/settings.js";
import { Sheet } from "../parts/sheet.js";
import { Steering, StepButtons, Story } from "../parts/steps.js";
import { Counters, Speed, Transport } from "../parts/toolbar.js";
import { PlainBoard, ValueMap } from "../parts/values.js";
import { Card, html, Icon, useState } from "../ui.js";

/** @import { Task } from "../types.js" */

/** What a lesson may show, by the names that lab/curriculum.py uses. @type {Record<string, Function>} */
const PANELS = {
  train: () => html`<div class="toolbar"><${Transport} /><${Speed} /><${Counters} /></div>`,
  steer: () => html`<div class="toolbar"><${Steering} /></div>`,
  step: () => html`<div class="toolbar"><${StepButtons} /><${Steering} /></div>`,
  predict: () => html`<${Story} predicting />`,
  dials: (/** @type {{task: Task}} */ { task }) => html`<${Dials} names=${task.dials} />`,
  compare: (/** @type {{task: Task}} */ { task }) => html`<div class="toolbar">
    <button class="primary" onClick=${() => send("compare", task.compare ?? {})}><${Icon} name="play" />Compare</button>
    <span class="hint">${task.compare?.name} ${task.compare?.values}, with ${task.compare?.seeds} seeds each</span>
  </div>`,
  sensors: () => html`<${Designer} title="What it senses" Form=${Sensors} />`,
  rewards: () => html`<${Designer} title="What it is rewarded for" Form=${Rewards} />`,
  scoreboard: () => html`<${Scoreboard} snakes=${lab.run.world.is_snake} />`,
  arena: Arena,
  board: PlainBoard,
  curve: Curve,
  findings: Findings,
  results: Results,
  table: Sheet,
  values: ValueMap,
};

export function Lessons() {
  const shown = usePanel("lesson");
  if (!shown) return null;
  const { task, lessons } = shown;
  if (task) {
    return html`<div class="columns guided" key="${task.name} ${task.place}">
      <${Guide} task=${task} />
      <div class="column">
        ${task.panels.map(
          (names) => html`<div class="shelf ${names.map((name) => `has-${name}`).join(" ")}">
            ${names.map((name) => html`<${PANELS[name]} task=${task} />`)}
          </div>`,
        )}
      </div>
    </div>`;
  }
  return html`<div class="syllabus">
    <h2>How does a machine learn with no teacher?</h2>
    <p>Find out for yourself. Each lesson takes about five minutes.</p>
    <ol>
      ${lessons.map(({ name, title, blurb, passed }, index) => {
        const done = passed.filter(Boolean).length;
        const place = Math.max(0, passed.indexOf(false));
        return html`<li><button onClick=${() => send("lesson", { name, place })}>
          <i class="numeral ${done === passed.length ? "done" : ""}">${index + 1}</i>
          <b>${title}</b><span>${blurb}</span>
          <span class="go">${done === passed.length ? "Done" : done ? `${done} of ${passed.length} done` : "Start"}
            <${Icon} name=${done === passed.length ? "check" : "next"} /></span>
        </button></li>`;
      })}
    </ol>
  </div>`;
}

/** @param {{title: string, Form: Function}} props */
function Designer({ title, Form }) {
  const draft = useDraft(...useState(lab.run.setup));
  return html`<${Card} kind="designer" title=${title}><${Form} draft=${draft} /><${Launch} draft=${draft} /><//>`;
}
