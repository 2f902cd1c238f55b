// Light or dark: the system's choice, until the visitor makes their own.

import { lab } from "./lab.js";

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");

function apply() {
  root.dataset.theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
  lab.redraw();
}
system.addEventListener("change", apply);
apply();

export const isDark = () => root.dataset.theme === "dark";

export function switchTheme() {
  localStorage.setItem("theme", isDark() ? "light" : "dark");
  apply();
}

/** A colour from the style sheet, for a canvas. @param {string} name */
export const colour = (name) => getComputedStyle(root).getPropertyValue(`--${name}`).trim();
