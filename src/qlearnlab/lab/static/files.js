// Files going down from the server and up to it.

import { address, lab, look, say } from "./lab.js";

/** @param {string} kind */
export async function download(kind) {
  const response = await fetched(address(`download/${kind}`));
  if (!response) return;
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Disposition")?.split('"')[1] ?? kind;
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  say(`Downloaded ${link.download}.`);
}

/** What the server made of the file, or nothing. @param {string} kind @param {File} file */
export async function upload(kind, file) {
  const url = address(`upload/${kind}`);
  url.searchParams.set("name", file.name);
  const most = lab.forms.limits[`${kind}_megabytes`];
  if (file.size > most * 1e6) return say(`${file.name} is over this lab's ${most} MB.`, true);
  const response = await fetched(url, { method: "POST", body: file });
  look();
  return response?.json();
}

/** @param {URL} url @param {RequestInit} [options] */
async function fetched(url, options) {
  try {
    const response = await fetch(url, options);
    if (response.ok) return response;
    say((await response.json()).error, true);
  } catch {
    say("The lab did not answer. Is it still running?", true);
  }
}

/** The clipboard's own interface is missing on a shared lab's plain http. @param {string} text */
export function copy(text) {
  /** @param {ClipboardEvent} event */
  const fill = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}
