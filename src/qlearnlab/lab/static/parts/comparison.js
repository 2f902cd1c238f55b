// A comparison's curves, with bands over its seeds, and its verdict.

import { send, usePanel } from "../lab.js";
import { colour } from "../theme.js";
import { Card, Empty, html } from "../ui.js";
import { number, spaced, titled } from "../words.js";
import { Chart } from "./chart.js";

/** @import { Comparison, Estimate, Outcome } from "../types.js" */

const DASHES = [[], [9, 5], [2, 4], [12, 4, 2, 4], [5, 5], [16, 6]]; // For colour-blind readers

export function Results() {
  const comparison = usePanel("comparison");
  if (comparison?.outcome)
    return html`<${Verdict} comparison=${comparison} outcome=${comparison.outcome} />`;
  return html`<${Card} kind="results" title="Results">
    ${
      comparison?.working
        ? html`<div class="empty">
            <p>Training ${comparison.total} agents: ${comparison.done} done.</p>
            <progress aria-label="Agents trained" value=${comparison.done / comparison.total}></progress>
            <button onClick=${() => send("stop_comparing")}>Stop</button>
          </div>`
        : html`<${Empty}>One run can be lucky. Press <b>Compare</b> to train many agents with each value, and see whether the difference is real.<//>`
    }
  <//>`;
}

/** @param {{comparison: Comparison, outcome: Outcome}} props */
function Verdict({ comparison: { name, world, score_name, seeds }, outcome }) {
  const { lines, x, by, verdict } = outcome;
  const title = `${titled(score_name)} while training, on ${world}`;
  const options = () => ({
    scales: { x: { time: false } },
    series: [{}, ...lines.flatMap((_, index) => seriesFor(index))],
    bands: lines.map((_, index) => ({
      series: [3 * index + 3, 3 * index + 2],
      fill: `${colour(`series-${index}`)}30`,
    })),
  });
  return html`<${Card} kind="results" title=${title}
    aside=${html`<span class="hint">means of ${seeds} seeds, with 95% bands</span>`}>
    <p class="verdict" role="status">${verdict}</p>
    <${Chart} label=${title} across=${by} shape=${lines.length} options=${options}
      data=${[x, ...lines.flatMap(({ mean, low, high }) => [mean, low, high])]} />
    <table class="figures">
      <thead><tr>
        <th scope="col">${titled(name)}</th>
        <th scope="col">At the end of training, exploring</th>
        <th scope="col">In the test, playing its best</th>
      </tr></thead>
      <tbody>
        ${lines.map(
          ({ label, exploring, greedy }, index) => html`<tr>
            <th scope="row">
              <svg viewBox="0 0 34 4" aria-hidden="true">
                <path d="M0 2h34" stroke-dasharray=${DASHES[index].join()} style="stroke: var(--series-${index})" />
              </svg>${spaced(label)}
            </th>
            <${Figure} estimate=${exploring} /><${Figure} estimate=${greedy} />
          </tr>`,
        )}
      </tbody>
    </table>
  <//>`;
}

/** A mean, and the two unseen edges of its band. @param {number} index */
function seriesFor(index) {
  const edge = { stroke: "transparent", points: { show: false } };
  const dash = DASHES[index].map((length) => length * devicePixelRatio);
  return [
    { ...edge, stroke: colour(`series-${index}`), width: 2.5, dash },
    { ...edge },
    { ...edge },
  ];
}

/** @param {{estimate: Estimate | null}} props */
function Figure({ estimate }) {
  if (!estimate) return html`<td>–</td>`;
  const { mean, low, high } = estimate;
  return html`<td><b>${number(mean)}</b> <span class="hint">${number(low)} to ${number(high)}</span></td>`;
}
