// How well it plays when it stops exploring, and what the diagnosis found.

import { lab, send, usePanel } from "../lab.js";
import { Busy, Card, html, Icon, useState } from "../ui.js";
import { ended, number, scored } from "../words.js";
import { Dialog } from "./controls.js";

/** @import { Finding } from "../types.js" */

/** Until there is something to test: what the world is, and what it pays for. */
function Introduction() {
  const { name, options, is_snake } = lab.run.world;
  const paid = typeof options.rewards === "object" ? Object.entries(options.rewards) : [];
  return html`<${Card} kind="findings" title="This world">
    <p class="hint">${lab.forms.worlds[name].help}${paid.length > 0 && " Its rewards:"}</p>
    <ul class="pay">
      ${paid.map(
        ([deed, reward]) =>
          reward !== 0 &&
          html`<li class=${reward < 0 ? "cost" : ""} title=${is_snake ? lab.forms.snake_rewards[deed] : null}>${deed} <b>${reward > 0 && "+"}${number(reward)}</b></li>`,
      )}
    </ul>
  <//>`;
}

/** @param {{fixable?: boolean}} props A lesson leaves the fix for the student to find. */
export function Findings({ fixable }) {
  const { checking, review, random } = usePanel("findings") ?? {};
  const { steps, world } = lab.run;
  if (!steps) return html`<${Introduction} />`;
  let contents = html`
    <p class="hint">When training ends, it is tested on games that it has never seen.</p>
    <button onClick=${() => send("review")}>Test it now</button>`;
  if (checking) contents = html`<${Busy}>Testing it on fresh games…<//>`;
  else if (review) {
    contents = html`
      <p class="result">
        <b id="tested">${scored(review.score, world.score_name)}</b>
        <span>${world.score_name === "goals" ? "reach the flag, of" : `${world.score_name} a game, in`}
          ${" "}${review.games} fresh games with no exploring.
          Random play: ${scored(random ?? 0, world.score_name)}.</span>
      </p>
      ${
        review.findings.length
          ? html`<${Trouble} findings=${review.findings} fixable=${fixable} />`
          : html`<div class="finding good">
              <${Icon} name="check" /><p>No problems found.</p>
            </div>`
      }
      <ul class="endings" aria-label="How the games ended">
        ${Object.entries(review.endings).map(
          ([ending, games]) =>
            html`<li style="--share: ${games / review.games}">${ended(ending)} <b>${games}</b></li>`,
        )}
      </ul>`;
  }
  return html`<${Card} kind="findings" title="How good is it?">
    <div class="scrolls" tabindex="0" role="status" aria-label="Findings">${contents}</div>
  <//>`;
}

/**
 * The cause comes first, and its remedy is the remedy for all.
 * @param {{findings: Finding[], fixable?: boolean}} props
 */
function Trouble({ findings, fixable }) {
  const [open, setOpen] = useState(false);
  const [{ headline, suggestion, changes }] = findings;
  const fix =
    fixable && changes && html`<button onClick=${() => send("try_suggestion")}>Try a fix</button>`;
  return html`<div class="finding">
    <${Icon} name="bulb" />
    <div>
      <p><b>${headline}</b></p>
      <div class="row"><button onClick=${() => setOpen(true)}>Why?</button>${fix}</div>
    </div>
    ${
      open &&
      html`<${Dialog} title=${headline} onClose=${() => setOpen(false)}>
        ${findings.map(({ message }) => html`<p>${message}</p>`)}
        ${fixable && html`<p><b>One thing to try.</b> ${suggestion}</p>${fix}`}
      <//>`
    }
  </div>`;
}
