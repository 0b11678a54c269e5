// Every page works without this. It saves a few trips to other pages.
"use strict";

/** The page is no longer its reader's to see, and loading it again will say why. */
class Refused extends Error {}

/** @param {string} address @param {string} id @returns {Promise<HTMLElement>} */
async function fetchPart(address, id) {
  const answer = await fetch(address);
  if ([401, 403, 404].includes(answer.status)) throw new Refused();
  const part = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById(id);
  if (!answer.ok || !part) throw new Error(`${address} answered ${answer.status}`);
  return part;
}

/** Puts what a link leads to in its place, or leaves the link. @param {Element} holder */
async function fill(holder) {
  const link = holder.querySelector("a");
  if (!link || holder.ariaBusy) return;
  holder.ariaBusy = "true";
  try {
    holder.replaceWith(...(await fetchPart(link.href, "part")).childNodes);
  } catch {
    holder.ariaBusy = null;
  }
}

for (const holder of document.querySelectorAll("[data-part]")) {
  const fold = holder.closest("details");
  if (fold) fold.addEventListener("toggle", () => fill(holder));
  else fill(holder);
}

const outage = Object.assign(document.createElement("p"), {
  className: "notice refusal",
  role: "alert",
  textContent: "The server does not answer, so this may be out of date. This page keeps trying.",
});

/** Keeps a page up to date while mining goes on, with one request at a time. */
async function follow() {
  for (let live; (live = document.querySelector("#live[data-live]")); ) {
    await new Promise((resume) => setTimeout(resume, 3000));
    if (document.hidden) continue;
    try {
      const fresh = await fetchPart(location.href, "live");
      outage.remove();
      // Replacing what has the focus would lose a keyboard's place.
      if (!live.contains(document.activeElement)) live.replaceWith(fresh);
    } catch (error) {
      if (error instanceof Refused) return location.reload();
      if (!outage.isConnected) live.before(outage);
    }
  }
}

follow();
