// Keep it: the link, the files and the code. And the link by which a class joins.

import { copy, download, upload } from "../files.js";
import { lab, say, send } from "../lab.js";
import { Busy, html, Icon, useEffect, useState } from "../ui.js";
import { Dialog, FileButton } from "./controls.js";

/** @import { Children } from "../types.js" */

export function Keep() {
  const [open, setOpen] = useState("");
  const close = () => setOpen((now) => (now === open ? "" : now));
  return html`
    <button onClick=${() => setOpen("keep")}><${Icon} name="download" />Keep it</button>
    ${open === "keep" && html`<${Dialog} title="Keep it" onClose=${close}><${Choices} setOpen=${setOpen} /><//>`}
    ${open === "code" && html`<${Dialog} title="The same experiment, in code" onClose=${close}><${Code} /><//>`}`;
}

/** @param {{setOpen: (dialog: string) => void}} props */
function Choices({ setOpen }) {
  const { previous, has_table } = lab.run;
  const link = (lab.forms.join_link ?? location.href.split("#")[0]) + location.hash;
  /** @param {string} kind */
  const fetch = (kind) => () => {
    say("Making the file…");
    download(kind);
  };
  /** @param {File} file */
  const open = async (file) => {
    say(`Opening ${file.name}…`);
    if (!(await upload("run", file))) return;
    say(`Opened ${file.name}.`);
    setOpen("");
  };
  return html`<div class="keeps">
    <${Choice} icon="link" title="Copy the link" onClick=${() => copied(link)}>It starts this same set-up.<//>
    <${Choice} icon="code" title="Show me the code" onClick=${() => setOpen("code")}>In Python, and as a command.<//>
    <${Choice} icon="download" title="The run" onClick=${fetch("run")}>All that it learned, to open again.<//>
    <${Choice} icon="download" title="The report" onClick=${fetch("report")}>One page to hand in. It opens offline.<//>
    ${has_table && html`<${Choice} icon="download" title="The spreadsheet" onClick=${fetch("spreadsheet")}>The Q-table, in colour.<//>`}
    <${FileButton} accept=".qrun" onFile=${open}><b>Open a run</b><span>A .qrun file that you kept.</span><//>
    ${
      previous &&
      html`<${Choice} icon="restart" title="Bring back the last run"
        onClick=${() => send("bring_back").then(() => setOpen(""))}>${previous}<//>`
    }
  </div>`;
}

/** @param {{icon: string, title: string, onClick: () => void, children: Children}} props */
function Choice({ icon, title, onClick, children }) {
  return html`<button onClick=${onClick}><${Icon} name=${icon} /><b>${title}</b><span>${children}</span></button>`;
}

function Code() {
  const [recipe, setRecipe] = useState(/** @type {Record<string, string> | null} */ (null));
  useEffect(() => {
    send("code").then(({ result }) => setRecipe(result));
  }, []);
  if (!recipe) return html`<${Busy}>Writing it…<//>`;
  return html`
    <${Listing} title="In Python" text=${recipe.python} />
    <${Listing} title="In a terminal" text=${recipe.shell} />
    ${recipe.caveat && html`<p class="hint">${recipe.caveat}</p>`}`;
}

/** @param {{title: string, text: string}} props */
function Listing({ title, text }) {
  return html`<div class="listing">
    <header>
      <h3>${title}</h3>
      <button aria-label="Copy: ${title}" onClick=${() => copied(text)}>Copy</button>
    </header>
    <pre>${text}</pre>
  </div>`;
}

export function Invite() {
  const [open, setOpen] = useState(false);
  return html`
    <button class="square" aria-label="Invite the class" title="Invite the class" onClick=${() => setOpen(true)}>
      <${Icon} name="people" />
    </button>
    ${
      open &&
      html`<${Dialog} title="Join this lab" onClose=${() => setOpen(false)}>
        <p class="hint">Type this into a browser on the same network. Everyone gets a run of their own.</p>
        <p class="join">${lab.forms.join_link}</p>
      <//>`
    }`;
}

/** @param {string} text */
function copied(text) {
  if (copy(text)) say("Copied.");
  else say("This browser would not copy it. Select it, and copy it yourself.", true);
}
