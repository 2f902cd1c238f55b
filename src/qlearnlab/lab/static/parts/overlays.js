// What is drawn over a board: a grid's values and arrows, and marks for what the agent senses.

import { html } from "../ui.js";
import { number } from "../words.js";

/** @import { Mark, Place, ValuedCell } from "../types.js" */

const SHADES = 12;
const WAYS = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
];

/**
 * Blue above zero and orange below. The square root keeps small values visible beside a large one.
 * @param {number} value
 * @param {number} largest
 */
export function shade(value, largest) {
  const strength = Math.round(SHADES * Math.sqrt(Math.abs(value) / (largest || 1))) / SHADES;
  const percent = Math.round(100 * strength);
  return `color-mix(in srgb, var(--${value > 0 ? "high" : "low"}) ${percent}%, transparent)`;
}

/** @param {{cells: ValuedCell[], numbered: boolean}} props */
export function Values({ cells, numbered }) {
  const values = cells.map((cell) => cell[2]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  // Values that are all alike, such as 89 to 100, would otherwise all get one shade.
  const nearest = Math.max(0, least) + Math.min(0, most);
  const palest = most > least ? nearest - Math.sign(nearest) * 0.03 * (most - least) : 0;
  const largest = Math.max(most - palest, palest - least);
  // One path for each shade, so that a map of 10,000 cells stays quick.
  const byShade = new Map();
  for (const [row, column, value] of cells) {
    const fill = shade(value - palest, largest);
    byShade.set(fill, `${byShade.get(fill) ?? ""}M${column + 0.03} ${row + 0.03}h.94v.94h-.94z`);
  }
  return html`
    ${[...byShade].map(([fill, path]) => html`<path d=${path} style="fill: ${fill}" />`)}
    <path class="arrows" d=${cells.map((cell) => arrows(cell, numbered)).join("")} />
    ${
      numbered &&
      cells.map(
        ([row, column, value]) =>
          html`<text class="worth" x=${column + 0.5} y=${row + 0.5}>${value && Math.abs(value) < 0.005 ? "≈0" : number(Math.round(value * 100) / 100)}</text>`,
      )
    }`;
}

/** Arrowheads, at the edges if a number takes the middle. @param {ValuedCell} cell @param {boolean} small */
function arrows([row, column, , bits], small) {
  const [tip, size] = small ? [0.46, 0.13] : [0.36, 0.36];
  const heads = WAYS.filter((_, way) => bits !== 0b1111 && bits & (1 << way)).map(([x, y]) => {
    const [backX, backY, side] = [-x * size, -y * size, 0.75 * size];
    const start = `M${column + 0.5 + x * tip} ${row + 0.5 + y * tip}`;
    return `${start}l${backX + y * side} ${backY + x * side}l${-2 * y * side} ${-2 * x * side}z`;
  });
  return heads.join("");
}

/** @param {{marks: Mark[], from?: Place | null}} props */
export function Marks({ marks, from }) {
  return marks.map(({ kind, place: [row, column], label, size = 1 }) => {
    const [x, y, reach] = [column + 0.5, row + 0.5, size / 2 - 0.07];
    return html`<g class="mark ${kind}">
      ${
        kind === "towards" && from
          ? html`<path d="M${from[1] + 0.5} ${from[0] + 0.5}H${x}V${y}" />`
          : html`<rect x=${x - reach} y=${y - reach} width=${2 * reach} height=${2 * reach} rx=".2" />`
      }
      ${kind === "danger" && html`<path d="M${x - 0.2} ${y - 0.2}l.4 .4m0 -.4l-.4 .4" />`}
      ${label && html`<text x=${x} y=${y}>${label}</text>`}
    </g>`;
  });
}
