// Every page works without this. It saves a few trips to other pages.
"use strict";

/** @param {string} address @param {string} id @returns {Promise<HTMLElement>} */
async function fetchPart(address, id) {
  const answer = await fetch(address);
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

// While mining goes on. Replacing what has the focus would lose a keyboard's place.
const following = setInterval(async () => {
  const live = document.querySelector("#live[data-live]");
  if (!live) return clearInterval(following);
  if (document.hidden || live.contains(document.activeElement)) return;
  live.replaceWith(await fetchPart(location.href, "live").catch(() => live));
}, 3000);
