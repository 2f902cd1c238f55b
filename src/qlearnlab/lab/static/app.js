// The page: its header, the view that the address names, and what the lab has to say.

import { connect, lab, say, send } from "./lab.js";
import { linkTo, readLink } from "./link.js";
import { Invite, Keep } from "./parts/keep.js";
import { isDark, switchTheme } from "./theme.js";
import { Busy, html, Icon, useEffect, useState } from "./ui.js";
import { render } from "./vendor/preact.js";
import { Compare } from "./views/compare.js";
import { Design } from "./views/design.js";
import { Lessons } from "./views/lessons.js";
import { Table } from "./views/table.js";
import { OneUpdate } from "./views/update.js";
import { Watch } from "./views/watch.js";

/** @type {Record<string, [string, Function]>} */
const VIEWS = {
  watch: ["Watch", Watch],
  update: ["One update", OneUpdate],
  table: ["The table", Table],
  design: ["Design", Design],
  compare: ["Compare", Compare],
  lessons: ["Lessons", Lessons],
};
const TOAST_MS = 4000;

function App() {
  const [, setDrawn] = useState(0);
  lab.redraw = () => setDrawn((count) => count + 1);
  const named = readLink().view;
  const view = Object.hasOwn(VIEWS, named) ? named : "watch";
  const [title, View] = VIEWS[view];

  const link = lab.run && linkTo(view, lab.run.setup);
  useEffect(() => {
    if (link) history.replaceState({ seen: true }, "", link);
    document.title = `${title} · qlearnlab`;
  }, [link]);

  return html`
    <header class="top">
      <h1><img src="static/icon.svg" alt="" />qlearnlab</h1>
      <nav aria-label="Views">
        ${Object.entries(VIEWS).map(
          ([name, [label]]) =>
            html`<a href="#${name}" aria-current=${name === view ? "page" : null}>${label}</a>`,
        )}
      </nav>
      <div class="row">
        ${lab.forms?.join_link && html`<${Invite} />`}
        ${lab.run && html`<${Keep} />`}
        <button class="square" aria-label="Dark" aria-pressed=${isDark()} title="Light or dark"
          onClick=${switchTheme}><${Icon} name="moon" /></button>
      </div>
    </header>
    <main class="view-${view}">${lab.run && html`<${View} />`}</main>
    <div class="notes" role="status"><${Status} /><${Toast} /></div>`;
}

function Status() {
  if (lab.sentAway) {
    return html`<div class="note bad">
      ${lab.sentAway}<button onClick=${() => location.reload()}>Join again</button>
    </div>`;
  }
  if (!lab.connected) {
    return html`<div class="note"><${Busy}>Reconnecting. If the lab was restarted, use its new link.<//></div>`;
  }
  if (!lab.waiting) return null;
  return html`<div class="note">
    <${Busy}>Getting ready. The first time on this computer, that takes a few seconds.<//>
  </div>`;
}

function Toast() {
  const { text, bad, count } = lab.toast;
  useEffect(() => {
    const timer = text ? setTimeout(() => say(""), bad ? 3 * TOAST_MS : TOAST_MS) : 0;
    return () => clearTimeout(timer);
  }, [count]);
  if (!text) return null;
  return html`<div class="note toast ${bad ? "bad" : ""}">
    ${text}
    <button class="square" aria-label="Dismiss" onClick=${() => say("")}><${Icon} name="close" /></button>
  </div>`;
}

// A pasted link brings its set-up. Back and Forward change only the view, and keep the run.
addEventListener("hashchange", () => {
  const { view, setup } = readLink();
  if (!history.state?.seen && setup.world) send("arrive", { setup });
  else if (lab.run) history.replaceState({ seen: true }, "", linkTo(view, lab.run.setup));
  lab.redraw();
});

render(html`<${App} />`, document.body);
connect();
