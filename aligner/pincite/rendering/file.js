// Starts a page that is a file: one answer is shown as it is, and several as a list.
document.addEventListener("DOMContentLoaded", () => {
  "use strict";

  const { Listing, preselect, worstFirst } = window.pinciteViewer;
  const stored = [...document.querySelectorAll(".pc-entry")];
  if (stored.length === 1) stored[0].outerHTML = stored[0].textContent;
  const shown = document.querySelectorAll(".pc");
  if (shown.length === 1) preselect(shown[0]);
  if (stored.length === 1 || (shown.length && !stored.length)) return;

  function load(id, entry) {
    if (!entry) throw new Error("This file has no answer with that id.");
    return entry.element.textContent;
  }

  const entries = stored.map((element) => ({ ...JSON.parse(element.dataset.entry), element }));
  document.querySelector("h1").className = "";
  new Listing(document.querySelector("main"), { load }).show(worstFirst(entries), "This file has no answers.");
});
