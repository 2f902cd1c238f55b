// Paint a map with a finger, a mouse or the keyboard, or upload one.

import { upload } from "../files.js";
import { lab, say } from "../lab.js";
import { html, useRef, useState } from "../ui.js";
import { Board } from "./board.js";
import { FileButton, NumberBox, Segments } from "./controls.js";

/** @import { Place } from "../types.js" */

/** @type {Record<string, string>} */
const BRUSHES = { "#": "Wall", H: "Hole", S: "Start", G: "Goal", ".": "Floor" };
/** @type {Record<string, Place>} */
const KEYS = { ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowDown: [1, 0], ArrowLeft: [0, -1] };

/** @param {{tiles: string[], onChange: (tiles: string[]) => void}} props */
export function Painter({ tiles, onChange }) {
  const [brush, setBrush] = useState("#");
  const [cursor, setCursor] = useState(/** @type {Place} */ ([0, 0]));
  const stroke = useRef(""); // The mark that the current stroke paints
  const [height, width] = [tiles.length, tiles[0].length];
  const [row, column] = [Math.min(cursor[0], height - 1), Math.min(cursor[1], width - 1)];

  /** Painting a cell with its own mark rubs it out. @param {Place} place */
  const markFor = ([y, x]) => (tiles[y][x] === brush && brush !== "S" ? "." : brush);
  /** @param {Place} place @param {string} mark */
  const paint = ([y, x], mark) => {
    if (tiles[y][x] === mark) return;
    const rows = tiles.map((line) => (mark === "S" ? line.replaceAll("S", ".") : line));
    onChange(rows.with(y, rows[y].slice(0, x) + mark + rows[y].slice(x + 1)));
  };

  /** @param {PointerEvent} event */
  const point = (event) => {
    const svg = /** @type {HTMLElement} */ (event.currentTarget).querySelector("svg");
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      svg?.getScreenCTM()?.inverse(),
    );
    /** @type {Place} */
    const place = [Math.floor(at.y), Math.floor(at.x)];
    if (!event.buttons) stroke.current = "";
    if (!tiles[place[0]]?.[place[1]]) return;
    if (event.type === "pointerdown") stroke.current = markFor(place);
    if (stroke.current) paint(place, stroke.current);
  };

  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const [down, right] = KEYS[event.key] ?? [0, 0];
    if (event.key === " " || event.key === "Enter") paint([row, column], markFor([row, column]));
    else if (!down && !right) return;
    else if (tiles[row + down]?.[column + right]) setCursor([row + down, column + right]);
    event.preventDefault();
  };

  /** @param {number} rows @param {number} columns */
  const resize = (rows, columns) => {
    const most = lab.forms.limits.side;
    if (![rows, columns].every((side) => Number.isInteger(side) && side > 0 && side <= most)) {
      return say(`A map's sides are whole numbers from 1 to ${most}.`, true);
    }
    const line = (/** @type {number} */ y) =>
      (tiles[y] ?? "").padEnd(columns, ".").slice(0, columns);
    onChange(Array.from({ length: rows }, (_, y) => line(y)));
  };

  /** @param {File} file */
  const open = async (file) => {
    const read = await upload("map", file);
    if (read) onChange(read.map);
  };

  return html`
    <div class="row wraps">
      <${Segments} label="Brush" value=${brush} onChange=${setBrush}
        choices=${Object.entries(BRUSHES).map(([mark, name]) => [mark, html`<i class="swatch ${name.toLowerCase()}"></i>${name}`])} />
      <${NumberBox} label="Columns" value=${width} onChange=${(/** @type {number} */ n) => resize(height, n)} />×
      <${NumberBox} label="Rows" value=${height} onChange=${(/** @type {number} */ n) => resize(n, width)} />
      <${FileButton} accept=${lab.forms.map_suffixes.join()} onFile=${open}>Upload<//>
    </div>
    <div class="stage canvas" tabindex="0" role="application" onPointerDown=${point} onPointerMove=${point}
      onKeyDown=${press} aria-label="The map. Arrow keys move, and Space paints.">
      <${Board} scene=${{ tiles }} label="Your map">
        <rect class="cursor" x=${column} y=${row} width="1" height="1" rx=".15" />
      <//>
    </div>
    <p class="unseen" role="status">Row ${row}, column ${column}: ${BRUSHES[tiles[row][column]]}</p>`;
}
