// The Q-table as a spreadsheet. Only the rows in view are asked for, so its size does not matter.

import { lab, usePanel } from "../lab.js";
import { Card, Empty, html, useLayoutEffect, useRef, useState } from "../ui.js";
import { counted, decimals, spaced, whole } from "../words.js";
import { Switch } from "./controls.js";
import { shade } from "./overlays.js";

/** @import { Row } from "../types.js" */

const ROW_PX = 34;
const TALLEST_PX = 8_000_000; // Browsers cannot scroll much further.

export function Sheet() {
  if (lab.run.has_table) return html`<${Rows} key=${lab.run.number} />`;
  return html`<${Card} kind="table" title="The Q-table">
    <${Empty}>This learner has no table. It works out each value when it is needed, from tiles or a neural network.<//>
  <//>`;
}

function Rows() {
  const box = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [first, setFirst] = useState(0);
  const [count, setCount] = useState(12);
  const [follow, setFollow] = useState(true);
  const [visited, setVisited] = useState(false);
  // A row that changes thousands of times a second cannot be followed by eye.
  const following = follow && !(lab.run.running && !lab.run.watchable);
  const table = usePanel("table", { first, count, follow: following, visited });
  const { rows = [], listed = 0, total = 0, current = -1 } = table ?? {};
  const beyond = Math.max(0, listed - count);
  const travel = Math.min(TALLEST_PX, beyond * ROW_PX);

  useLayoutEffect(() => {
    const element = /** @type {HTMLDivElement} */ (box.current);
    const fit = () => Math.min(100, Math.max(3, Math.floor(element.clientHeight / ROW_PX) - 1));
    const observer = new ResizeObserver(() => setCount(fit()));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (!following || !table || !box.current) return;
    box.current.scrollTop = (travel * table.first) / (beyond || 1);
    setFirst(table.first);
  }, [following, table?.first, travel]);

  const scrolled = () => {
    const share = (box.current?.scrollTop ?? 0) / (travel || 1);
    if (!following) setFirst(Math.max(0, Math.round(beyond * share)));
  };
  /** Scrolling by hand takes over from following. @param {Event} event */
  const takeOver = (event) => {
    const onScrollBar = event.type !== "pointerdown" || event.target === box.current;
    if (onScrollBar && !(event instanceof KeyboardEvent && /Tab|Shift/.test(event.key)))
      setFollow(false);
  };

  const largest = Math.max(
    ...rows.flatMap((row) =>
      row.values.map((each, at) => (row.untried[at] ? 0 : Math.abs(each ?? 0))),
    ),
  );
  const aside = html`<div class="row">
    <${Switch} on=${visited} onChange=${setVisited}>Only visited<//>
    <${Switch} on=${follow} onChange=${setFollow}>Follow the agent<//>
  </div>`;
  const title = html`${lab.run.exact ? "The exact table" : "The Q-table"}
    <span class="hint" id="rows">${visited && `${whole(listed)} of `}${counted(total, "row")}</span>`;
  return html`<${Card} kind="table" title=${title} aside=${aside}>
    <div class="sheet" tabindex="0" role="group" aria-label="Rows of the table" ref=${box}
      onScroll=${scrolled} onWheel=${takeOver} onTouchMove=${takeOver} onKeyDown=${takeOver} onPointerDown=${takeOver}>
      <div class="window">
        <table aria-rowcount=${listed + 1} style="--row: ${ROW_PX}px">
          <thead><tr>
            <th scope="col">State</th>
            ${lab.run.world.actions.map((action) => html`<th scope="col">${spaced(action)}</th>`)}
            <th scope="col">Visits</th>
          </tr></thead>
          <tbody>
            ${rows.map((row) => html`<${Line} row=${row} largest=${largest} current=${row.row === current} />`)}
          </tbody>
        </table>
      </div>
      <div style="height: ${travel}px"></div>
    </div>
    <p class="hint">
      Each number is the reward that it expects from here on: <i class="swatch high"></i> good,
      ${" "}<i class="swatch low"></i> bad. In each row it picks the <b>largest</b>.
      A <span class="untried">faint</span> number has not been tried yet.
    </p>
  <//>`;
}

/** @param {{row: Row, largest: number, current: boolean}} props */
function Line({ row: { name, values, untried, visits }, largest, current }) {
  const numbers = values.filter((value) => value !== null);
  const best = Math.max(...numbers) > Math.min(...numbers) ? Math.max(...numbers) : undefined;
  return html`<tr aria-current=${current || null} class=${visits ? "" : "unvisited"}>
    <th scope="row" title=${name}><span class=${name.length > 70 ? "long" : ""}>${name}</span></th>
    ${values.map((value, column) => {
      if (value === null) return html`<td>–</td>`;
      if (untried[column])
        return html`<td class="untried" title="Not tried yet">${decimals(value)}</td>`;
      return html`<td class=${value === best ? "best" : ""} style="background-color: ${shade(value, largest)}">${decimals(value)}</td>`;
    })}
    <td class="visits">${whole(visits)}</td>
  </tr>`;
}
