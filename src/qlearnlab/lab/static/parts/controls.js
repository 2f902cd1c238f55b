// Inputs. Pictures arrive many times a second, so each holds on to what is being typed or dragged.

import { lab } from "../lab.js";
import { html, Icon, useEffect, useLayoutEffect, useRef, useState } from "../ui.js";
import { typed } from "../words.js";

/** @import { Children } from "../types.js" */

/** @param {Event} event */
export const inputOf = (event) => /** @type {HTMLInputElement} */ (event.currentTarget);

/**
 * @param {{label: string, value: string, choices: string[], onChange: (value: string) => void,
 *   title?: string}} props
 */
export function Select({ label, value, choices, onChange, title }) {
  const select = useRef(/** @type {HTMLSelectElement | null} */ (null));
  const pointed = useRef(false);
  /** @param {Event} event */
  const choose = (event) => {
    // After a click, the arrow keys should steer the agent, and not run through this list.
    if (pointed.current) select.current?.blur();
    onChange(inputOf(event).value);
  };
  /** @param {Event} event */
  const touch = (event) => {
    pointed.current = event.type === "pointerdown";
  };
  useLayoutEffect(() => {
    if (select.current) select.current.value = value;
  }, [value, lab.toast.count]);
  return html`<label class="field" title=${title}>
    <span>${label}</span>
    <select ref=${select} onChange=${choose} onPointerDown=${touch} onKeyDown=${touch}>
      ${choices.map((choice) => html`<option key=${choice}>${choice}</option>`)}
    </select>
  </label>`;
}

/**
 * A number, sent when Enter is pressed or the box is left. Text that is no number is sent as it
 * is, for the server to explain.
 * @param {{label: string, value: number | string, onChange: (value: any) => void}} props
 */
export function NumberBox({ label, value, onChange }) {
  const [draft, setDraft] = useState(/** @type {string | null} */ (null));
  /** @param {Event} event */
  const commit = async (event) => {
    const text = inputOf(event).value;
    await onChange(Number.isFinite(typed(text)) ? typed(text) : text.trim() || null);
    setDraft(null);
  };
  return html`<input class="number" aria-label=${label} value=${draft ?? value} onChange=${commit}
    onInput=${(/** @type {Event} */ event) => setDraft(inputOf(event).value)} />`;
}

/**
 * @param {{label: string, value: number, low: number, high: number, step: number, words?: string,
 *   onDrag?: (value: number | null) => void, onChange: (value: number) => unknown}} props
 */
export function Slider({ label, value, low, high, step, words, onDrag, onChange }) {
  const [draft, setDraft] = useState(/** @type {number | null} */ (null));
  const latest = useRef(0);
  /** @param {number | null} dragged */
  const drag = (dragged) => {
    latest.current += 1;
    setDraft(dragged);
    onDrag?.(dragged);
  };
  /** @param {Event} event */
  const commit = async (event) => {
    const mine = latest.current;
    await onChange(inputOf(event).valueAsNumber);
    if (mine === latest.current) drag(null);
  };
  const shown = draft ?? value;
  return html`<input type="range" aria-label=${label} aria-valuetext=${words}
    min=${low} max=${high} step=${step} value=${shown} style="--filled: ${(shown - low) / (high - low)}"
    onInput=${(/** @type {Event} */ event) => drag(inputOf(event).valueAsNumber)} onChange=${commit} />`;
}

/** @param {{on: boolean, onChange: (on: boolean) => void, children: Children}} props */
export function Switch({ on, onChange, children }) {
  return html`<button class="switch" role="switch" aria-checked=${on} onClick=${() => onChange(!on)}>
    <span class="track"></span>${children}
  </button>`;
}

/**
 * @template T
 * @param {{label: string, value: T, choices: [T, Children][], onChange: (value: T) => void}} props
 */
export function Segments({ label, value, choices, onChange }) {
  return html`<div class="segments" role="group" aria-label=${label}>
    ${choices.map(
      ([choice, words]) =>
        html`<button aria-pressed=${choice === value} onClick=${() => onChange(choice)}>${words}</button>`,
    )}
  </div>`;
}

/** @param {{accept: string, onFile: (file: File) => void, children: Children}} props */
export function FileButton({ accept, onFile, children }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  /** @param {Event} event */
  const chosen = (event) => {
    const file = inputOf(event).files?.[0];
    if (file) onFile(file);
    inputOf(event).value = "";
  };
  return html`
    <button onClick=${() => input.current?.click()}><${Icon} name="upload" />${children}</button>
    <input type="file" hidden accept=${accept} ref=${input} onChange=${chosen} />`;
}

/** @param {{title: string, onClose: () => void, children: Children}} props */
export function Dialog({ title, onClose, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const before = useRef(lab.toast.count);
  useEffect(() => dialog.current?.showModal(), []);
  const { text, bad, count } = lab.toast;
  return html`<dialog ref=${dialog} aria-label=${title} closedby="any" onClose=${onClose}>
    <header>
      <h2>${title}</h2>
      <button class="square" aria-label="Close" onClick=${() => dialog.current?.close()}>
        <${Icon} name="close" />
      </button>
    </header>
    <div class="contents">${children}</div>
    <p role="status" class="said ${bad ? "bad" : ""}">${count > before.current && text}</p>
  </dialog>`;
}
