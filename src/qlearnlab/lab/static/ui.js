// Preact and htm, and the small pieces that every view is made of.

import htm from "./vendor/htm.js";
import { h } from "./vendor/preact.js";

/** @import { Children } from "./types.js" */

export { useEffect, useLayoutEffect, useMemo, useRef, useState } from "./vendor/hooks.js";

export const html = htm.bind(h);

/** Outlines on a 24 by 24 grid. */
const ICONS = {
  play: "M8 5.5v13l10.5-6.5z",
  pause: "M8.5 5.5v13M15.5 5.5v13",
  step: "M6.5 6.5v11l8-5.5zM18 6v12",
  skip: "M4.5 7v10l7-5zM13 7v10l7-5z",
  restart: "M5 12a7 7 0 1 0 2.3-5.2L4.8 9.2M4.5 4.5v5h5",
  sliders: "M4 7h9M19 7h1M4 17h1M11 17h9M16 4a3 3 0 1 0 .01 0M8 14a3 3 0 1 0 .01 0",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  upload: "M12 16V5M7.5 9L12 4.5 16.5 9M5 20h14",
  link: "M9.5 14.5l5-5M11 6.5l1-1a4.6 4.6 0 0 1 6.5 6.5l-1 1M13 17.5l-1 1A4.6 4.6 0 0 1 5.5 12l1-1",
  code: "M8 8l-4 4 4 4M16 8l4 4-4 4M13.5 5.5l-3 13",
  moon: "M19.5 14.5A8 8 0 0 1 9.5 4.5a8 8 0 1 0 10 10z",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  trophy: "M8 4h8v6a4 4 0 0 1-8 0zM8 6H4.5q0 4.5 3.7 5M16 6h3.5q0 4.5-3.7 5M12 14v5M8.5 20h7",
  bulb: "M9.5 17v-1.5a6 6 0 1 1 5 0V17zM10.5 20.5h3",
  next: "M5 12h14M13 6l6 6-6 6",
  back: "M19 12H5M11 6l-6 6 6 6",
  people:
    "M9 5a3.2 3.2 0 1 0 .01 0M3 19.5a6 5.5 0 0 1 12 0M16 5.3a3.2 3.2 0 0 1 0 5.8M18 14.7q3 1.6 3 4.8",
};

/** @param {{name: keyof typeof ICONS}} props */
export function Icon({ name }) {
  return html`<svg class="icon ${name}" viewBox="0 0 24 24" aria-hidden="true">
    <path d=${ICONS[name]} />
  </svg>`;
}

/** @param {{title: Children, aside?: Children, kind?: string, children: Children}} props */
export function Card({ title, aside, kind = "", children }) {
  return html`<section class="card ${kind}">
    <header><h2>${title}</h2>${aside}</header>
    ${children}
  </section>`;
}

/** @param {{children: Children}} props */
export function Empty({ children }) {
  return html`<p class="empty">${children}</p>`;
}

/** @param {{children: Children}} props */
export function Busy({ children }) {
  return html`<p class="busy"><span class="spinner"></span>${children}</p>`;
}
