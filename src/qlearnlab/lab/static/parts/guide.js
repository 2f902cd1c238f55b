// The card that leads through a lesson: what to know, what to do, and whether it was done.

import { send } from "../lab.js";
import { html, Icon, useEffect, useRef, useState } from "../ui.js";
import { typed } from "../words.js";

/** @import { Task } from "../types.js" */

/** @param {{task: Task}} props */
export function Guide({ task }) {
  const { name, title, place, passed, heading, text, ask, answers, moral } = task;
  const top = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => top.current?.focus(), []);
  /** @param {number} to */
  const go = (to) => send("lesson", { name: to in passed ? name : null, place: Math.max(0, to) });
  const last = place === passed.length - 1;
  return html`<section class="card guide">
    <header>
      <button class="plain" aria-label="${title}: back to all lessons" onClick=${() => go(-1)}>
        <${Icon} name="back" />${title}
      </button>
      <span class="dots" role="img" aria-label="Part ${place + 1} of ${passed.length}">
        ${passed.map((done, index) => html`<i class="${done ? "done" : ""} ${index === place ? "here" : ""}"></i>`)}
      </span>
    </header>
    <div class="scrolls" tabindex="0" role="group" aria-label=${heading} ref=${top}>
      <h2>${heading}</h2>
      ${text.map((paragraph) => html`<p>${paragraph}</p>`)}
      <div class="task">
        <p><b>${ask}</b></p>
        ${answers && !moral && html`<${Answers} answers=${answers} />`}
      </div>
      <div role="status">${moral && html`<${Moral} text=${moral} />`}</div>
    </div>
    <footer>
      <button disabled=${place === 0} onClick=${() => go(place - 1)}>Back</button>
      <button class=${moral ? "primary" : ""} onClick=${() => go(place + 1)}>
        ${moral ? (last ? "Finish" : "Next") : "Skip"}<${Icon} name="next" />
      </button>
    </footer>
  </section>`;
}

/** @param {{text: string}} props */
function Moral({ text }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => void box.current?.scrollIntoView({ block: "nearest" }), []);
  return html`<div class="finding good" ref=${box}><${Icon} name="check" /><p>${text}</p></div>`;
}

/** @param {{answers: string[] | "number"}} props */
function Answers({ answers }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [hint, setHint] = useState("");
  /** @param {string | number} answer */
  const give = async (answer) => setHint((await send("answer", { answer })).result ?? "");
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const text = input.current?.value ?? "";
    give(Number.isFinite(typed(text)) ? typed(text) : text);
  };
  return html`
    ${
      answers === "number"
        ? html`<form class="row" onSubmit=${submit}>
            <input class="number" aria-label="Your answer" required ref=${input} /><button>Check</button>
          </form>`
        : html`<div class="row wraps">${answers.map((answer) => html`<button onClick=${() => give(answer)}>${answer}</button>`)}</div>`
    }
    <p class="problem" role="status">${hint}</p>`;
}
