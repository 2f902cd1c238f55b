// uPlot in a box that it fills, in the theme's colours.

import { colour, isDark } from "../theme.js";
import { html, useLayoutEffect, useRef } from "../ui.js";
import uPlot from "../vendor/uplot.js";
import { compact, number } from "../words.js";

export const font = () => `${0.8 * rem()}px Inter, sans-serif`;
const rem = () => Number.parseFloat(getComputedStyle(document.documentElement).fontSize);

/**
 * `options` is asked again only when `shape` or the theme changes.
 * @param {{label: string, shape: unknown, across: string, data: uPlot.AlignedData,
 *   options: () => Partial<uPlot.Options> & {series: uPlot.Series[]}}} props
 */
export function Chart({ label, shape, across, data, options }) {
  const box = useRef(/** @type {HTMLDivElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | null} */ (null));

  useLayoutEffect(() => {
    const element = /** @type {HTMLDivElement} */ (box.current);
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });
    const made = new uPlot({ ...size(), ...plain(across), ...options() }, data, element);
    const observer = new ResizeObserver(() => made.setSize(size()));
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [shape, across, isDark()]);
  useLayoutEffect(() => plot.current?.setData(data));

  return html`<div class="chart" role="img" aria-label=${label} ref=${box}></div>`;
}

/** @param {string} across @returns {Partial<uPlot.Options>} */
function plain(across) {
  /** @type {uPlot.Axis} */
  const axis = {
    stroke: colour("faint"),
    font: font(),
    ticks: { show: false },
    grid: { stroke: colour("rule"), width: 1 },
    values: (_, ticks) => ticks.map((ticks.at(-1) ?? 0) < 1e4 ? number : compact),
  };
  return {
    legend: { show: false },
    cursor: { show: false },
    padding: [8, 18, 0, 0],
    axes: [
      {
        ...axis,
        size: 1.5 * rem(),
        space: 80,
        grid: { show: false },
        label: across,
        labelFont: font(),
        labelSize: 1.1 * rem(),
      },
      { ...axis, size: 3 * rem(), space: 32 },
    ],
  };
}
