// The learning curve, with a mark wherever a dial was turned.

import { lab, usePanel } from "../lab.js";
import { colour } from "../theme.js";
import { Card, html } from "../ui.js";
import uPlot from "../vendor/uplot.js";
import { GREEK, number, precise, titled } from "../words.js";
import { Chart, font } from "./chart.js";

export function Curve() {
  const { episodes = [], scores = [], trend = [], baseline = null } = usePanel("curve") ?? {};
  const lately = trend.at(-1);
  const title = `${titled(lab.run.world.score_name)} per episode`;
  const legend = html`<ul class="legend">
    <li><i class="line learner"></i>while training${lately !== undefined && html` <b id="lately">${number(lately)}</b>`}</li>
    <li><i class="line random"></i>random agent${baseline !== null && html` <b>${number(baseline)}</b>`}</li>
  </ul>`;
  const marks = lab.panels.curve?.marks ?? [];
  const changes = marks.map(({ episode, dials }) => ` Episode ${episode}: ${spelled(dials)}.`);
  return html`<${Card} kind="curve" title=${title} aside=${legend}>
    <${Chart} label="${title}.${changes.join("")}" across="episodes" shape="curve" options=${options}
      data=${[episodes, scores, trend]} />
  <//>`;
}

/** @param {Record<string, number>} dials */
const spelled = (dials) =>
  Object.entries(dials)
    .map(([name, value]) => `${GREEK[name]} = ${precise(value)}`)
    .join(", ");

function options() {
  const [line, points] = [colour("learner"), { show: false }];
  return {
    series: [
      {},
      { stroke: `${line}55`, width: 1, points },
      { stroke: line, fill: `${line}14`, width: 3, points },
    ],
    scales: { x: { time: false, range: across }, y: { range: upward } },
    hooks: { draw: [drawMarks] },
  };
}

/** Room for the whole budget, so that the curve grows into it. @returns {[number, number]} */
function across() {
  const { episodes, settings, share_done } = lab.run;
  const planned = settings.episodes && share_done ? episodes / share_done : settings.episodes;
  return [0, Math.max(10, episodes, planned ?? 0)];
}

/** @type {uPlot.Range.Function} */
function upward(_, low, high) {
  const baseline = lab.panels.curve?.baseline ?? 0;
  // A baseline far below, as on the cliff, would squash the curve flat.
  const floor = low !== null && low - baseline > high - low ? low : baseline;
  const [least, most] = [Math.min(low ?? 0, floor), Math.max(high ?? 0, baseline)];
  return least >= 0 ? [0, Math.max(1, most) * 1.1] : uPlot.rangeNum(least, most, 0.1, true);
}

/** @param {uPlot} plot */
function drawMarks(plot) {
  const { marks = [], baseline = null } = lab.panels.curve ?? {};
  const { ctx, bbox } = plot;
  const pixel = devicePixelRatio;
  /** @param {string} ink @param {number[]} ends */
  const dash = (ink, ...ends) => {
    ctx.strokeStyle = ink;
    ctx.stroke(new Path2D(`M${ends.join(" ")}`));
  };
  ctx.save();
  ctx.setLineDash([5 * pixel, 4 * pixel]);
  ctx.lineWidth = 1.5 * pixel;
  if (baseline !== null && baseline >= (plot.scales.y.min ?? 0)) {
    const y = plot.valToPos(baseline, "y", true);
    dash(colour("random"), bbox.left, y, bbox.left + bbox.width, y);
  }
  ctx.font = `600 ${font().replace(/[\d.]+/, (size) => String(Number(size) * pixel))}`;
  ctx.fillStyle = colour("accent-ink");
  ctx.textBaseline = "top";
  for (const [index, { episode, dials }] of marks.entries()) {
    const x = plot.valToPos(episode, "x", true);
    const leftward = x > bbox.left + 0.85 * bbox.width;
    dash(colour("accent-ink"), x, bbox.top, x, bbox.top + bbox.height);
    ctx.textAlign = leftward ? "right" : "left";
    ctx.fillText(
      spelled(dials),
      x + (leftward ? -5 : 5) * pixel,
      bbox.top + (index % 3) * 16 * pixel,
    );
  }
  ctx.restore();
}
