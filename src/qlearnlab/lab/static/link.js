// The address holds the view and the set-up: #watch?world=snake&alpha=0.2

/** @import { Setup } from "./types.js" */

export const token = new URLSearchParams(location.search).get("token") ?? "";

export function readLink() {
  const [view, query] = location.hash.slice(1).split("?");
  const pairs = [...new URLSearchParams(query)].map(([name, text]) => [name, parsed(text)]);
  return { view, setup: /** @type {Setup} */ (Object.fromEntries(pairs)) };
}

/** @param {string} view @param {Setup} setup */
export function linkTo(view, setup) {
  const pairs = Object.entries(setup).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return `#${view}?${new URLSearchParams(pairs)}`;
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
