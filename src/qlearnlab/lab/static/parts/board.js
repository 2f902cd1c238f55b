// Draws a scene. One unit is one cell.

import { html, useMemo } from "../ui.js";
import { Marks, Values } from "./overlays.js";

/** @import { Children, Heading, Mark, Place, Scene, ValuedCell } from "../types.js" */

/** @type {Record<Heading, number>} */
const DEGREES = { north: 0, east: 90, south: 180, west: 270 };
const LARGEST_CELL_PX = 120;

/** @param {Place} place */
export const centre = ([row, column]) => `${column + 0.5} ${row + 0.5}`;

/**
 * @param {{scene: Scene, label: string, kind?: string, marks?: Mark[], cells?: ValuedCell[],
 *   children?: Children}} props
 */
export function Board({ scene, label, kind = "", marks = [], cells = [], children }) {
  const { tiles, agent, body, food, ending } = scene;
  const [height, width] = [tiles.length, tiles[0].length];
  const ground = useMemo(() => html`<${Ground} tiles=${tiles} />`, [tiles.join()]);
  const numbered = width <= 12 && height <= 12;
  const Agent = body?.length ? Snake : Robot;
  return html`<svg class="board ${kind} ${ending ? `ended-${ending}` : ""}" role="img"
    aria-label="${label}. ${scene.text ?? ""}" viewBox="-.15 -.15 ${width + 0.3} ${height + 0.3}"
    style="max-width: ${LARGEST_CELL_PX * width}px; --columns: ${width}">
    ${ground}
    <${Values} cells=${cells} numbered=${numbered} />
    ${food && html`<${Food} place=${food} />`}
    <${Marks} marks=${marks.filter(({ kind }) => kind !== "danger")} from=${agent} />
    ${agent && html`<${Agent} scene=${scene} place=${agent} aside=${numbered && cells.length > 0} />`}
    <${Marks} marks=${marks.filter(({ kind }) => kind === "danger")} />
    ${children}
  </svg>`;
}

/** @param {{tiles: string[]}} props */
function Ground({ tiles }) {
  const cells = tiles.flatMap((line, y) => [...line].map((mark, x) => ({ mark, x, y })));
  /** One path for all the cells with a mark. @param {string} wanted @param {string} shape */
  const drawn = (wanted, shape) =>
    cells.map(({ mark, x, y }) => (mark === wanted ? `M${x} ${y}${shape}` : "")).join("");
  const checks = cells.map(({ x, y }) => ((x + y) % 2 ? `M${x} ${y}h1v1h-1z` : "")).join("");
  const block = "m.12 .12h.76v.76h-.76z";
  return html`
    <rect class="floor" x="-.15" y="-.15" width=${tiles[0].length + 0.3} height=${tiles.length + 0.3} rx=".25" />
    <path class="checks" d=${checks} />
    <path class="wall" d=${drawn("#", block)} />
    <path class="hole" d=${drawn("H", "m.5 .16a.34 .34 0 1 0 .001 0z")} />
    <path class="hole-cross" d=${drawn("H", "m.39 .39l.22 .22m0 -.22l-.22 .22")} />
    <path class="start" d=${drawn("S", "m.1 .1h.8v.8h-.8z")} />
    <path class="goal" d=${drawn("G", block)} />
    <path class="flag" d=${drawn("G", "m.3 .74v-.54l.4 .15l-.4 .15")} />`;
}

/** @param {{place: Place}} props */
function Food({ place }) {
  return html`<g transform="translate(${centre(place)})">
    <circle class="food" r=".4" cy=".04" /><path class="leaf" d="M0 -.28q.02 -.3 .3 -.26q0 .28 -.3 .26" />
  </g>`;
}

/** @param {{scene: Scene, place: Place}} props */
function Snake({ scene, place }) {
  const line = [place, ...(scene.body ?? [])].map(([row, column], index, all) => {
    const [lastRow, lastColumn] = all[index - 1] ?? [Number.NaN, Number.NaN];
    const joined = Math.abs(row - lastRow) + Math.abs(column - lastColumn) <= 1; // Or it wrapped.
    return `${joined ? "L" : "M"}${centre([row, column])}h0`;
  });
  return html`<g class="agent">
    <path class="snake" d=${line.join("")} />
    <g transform="translate(${centre(place)}) rotate(${DEGREES[scene.heading ?? "east"]})">
      <circle class="head" r=".5" /><${Eyes} />
    </g>
  </g>`;
}

/** @param {{scene: Scene, place: Place, aside: boolean}} props `aside` leaves room for a number. */
function Robot({ scene, place, aside }) {
  const size = aside ? "translate(-.29 -.29) scale(.38)" : "scale(.72)";
  const turned = DEGREES[scene.heading ?? "north"];
  return html`<g class="agent robot" transform="translate(${centre(place)}) ${size} rotate(${turned})">
    ${scene.heading && html`<path class="wheels" d="M-.46 -.12v.4M.46 -.12v.4" />`}
    <path class="head" d=${
      scene.heading ? "M-.38 .42v-.52a.38 .42 0 0 1 .76 0v.52z" : "M0 -.48a.48 .48 0 1 0 .001 0z"
    } />
    <${Eyes} />
  </g>`;
}

function Eyes() {
  return [-0.18, 0.18].map(
    (x) => html`
      <circle class="eye" cx=${x} cy="-.1" r=".14" /><circle class="pupil" cx=${x} cy="-.14" r=".07" />`,
  );
}
