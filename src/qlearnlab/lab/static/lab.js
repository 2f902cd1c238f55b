// The connection to the server, and its latest answers. lab/messages.py is the other end.

import { readLink, token } from "./link.js";
import { useLayoutEffect } from "./ui.js";

/** @import { Forms, Panels, Run } from "./types.js" */

const SENT_AWAY = 4000;
const PATIENCE_MS = 500;
const RETRY_MS = 1000;

/** Views are drawn only once `forms` and `run` have come. */
export const lab = {
  forms: /** @type {Forms} */ (/** @type {unknown} */ (null)),
  run: /** @type {Run} */ (/** @type {unknown} */ (null)),
  panels: /** @type {Partial<Panels>} */ ({}),
  connected: true,
  waiting: false,
  sentAway: "",
  toast: { text: "", bad: false, count: 0 },
  redraw: () => {},
};

/** @type {WebSocket} */
let socket;
/** @type {((reply: any) => void)[]} */
const awaited = [];
/** @type {Record<string, object>} */
const wanted = {};
let lookTimer = 0;
let patienceTimer = 0;
let stale = false;

/** An address on the server that carries the token and this tab's seat. @param {string} path */
export function address(path) {
  const visitor = sessionStorage.getItem("visitor") ?? "";
  return new URL(`${path}?${new URLSearchParams({ token, visitor })}`, location.href);
}

export function connect() {
  socket = new WebSocket(address("socket").href.replace("http", "ws"));
  awaited.push(greeted);
  socket.onmessage = (event) => awaited.shift()?.(JSON.parse(event.data));
  socket.onclose = (event) => {
    for (const abandon of awaited.splice(0)) abandon(null);
    if (event.code === SENT_AWAY) lab.sentAway = event.reason;
    else setTimeout(connect, RETRY_MS);
    lab.connected = false;
    lab.redraw();
  };
}

/** @param {{visitor: string, forms: Forms} | null} greeting */
async function greeted(greeting) {
  if (!greeting) return;
  const isBack = lab.run && sessionStorage.getItem("visitor") === greeting.visitor;
  sessionStorage.setItem("visitor", greeting.visitor);
  Object.assign(lab, { forms: greeting.forms, connected: true });
  const { error } = await send("arrive", { setup: isBack ? {} : readLink().setup });
  if (error) send("arrive", { setup: {} });
}

/**
 * Ask the server to do something. A refusal is shown to the visitor.
 * @param {string | undefined} command
 * @param {object} [given]
 * @returns {Promise<{result?: any, error?: string}>}
 */
export function send(command, given) {
  if (socket.readyState !== WebSocket.OPEN) return Promise.resolve({ error: "Not connected." });
  clearTimeout(lookTimer);
  if (!awaited.length) patienceTimer = setTimeout(sayWaiting, PATIENCE_MS);
  stale = false;
  const sentAt = performance.now();
  socket.send(JSON.stringify({ do: command, with: given, show: wanted }));
  return new Promise((resolve) =>
    awaited.push((reply) => {
      take(reply ?? {}, sentAt);
      resolve(reply ?? { error: "Not connected." });
    }),
  );
}

/** @param {any} reply @param {number} sentAt */
function take({ run, look_again = 1, error, notice, result: _, ...panels }, sentAt) {
  if (run) Object.assign(lab, { run, panels });
  if (error ?? notice) say(error ?? notice, true);
  if (!awaited.length) {
    clearTimeout(patienceTimer);
    lab.waiting = false;
    lookTimer = setTimeout(look, stale ? 0 : sentAt + 1000 * look_again - performance.now());
  }
  lab.redraw();
}

/** Ask for a fresh picture, unless one is on its way or no one is looking. */
export function look() {
  stale = true;
  if (!awaited.length && !document.hidden) send(undefined);
}
document.addEventListener("visibilitychange", look);

function sayWaiting() {
  lab.waiting = true;
  lab.redraw();
}

/** @param {string} text */
export function say(text, bad = false) {
  lab.toast = { text, bad, count: lab.toast.count + 1 };
  lab.redraw();
}

/**
 * A panel's latest contents. The server is asked for it while the component is on the page.
 * @template {keyof Panels} Name
 * @param {Name} name
 * @returns {Partial<Panels>[Name]}
 */
export function usePanel(name, given = {}) {
  useLayoutEffect(() => {
    wanted[name] = given;
    queueMicrotask(look);
    return () => {
      if (wanted[name] === given) delete wanted[name];
    };
  }, [JSON.stringify(given)]);
  return lab.panels[name];
}
