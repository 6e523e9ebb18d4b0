// Previews, highlights and feedback for pincite's fragments. Listeners sit on the document,
// so fragments may be added at any time. Users' text only ever goes through textContent.
(() => {
  "use strict";

  const PREVIEW_LENGTH = 300;
  const MARGIN = 8;
  let preview = null;
  let previewed = null;

  const closest = (event, selector) => event.target.closest?.(selector);
  const ranges = (list = "") => list.split(" ").filter(Boolean).map((range) => range.split("-").map(Number));
  const within = (mark, spans) => spans.some(([start, end]) => start <= mark.dataset.at && mark.dataset.at < end);

  function sourceOf(pointer) {
    const position = Number(pointer.dataset.source);
    return pointer.closest(".pc").querySelector(`.pc-source[data-source="${position}"]`);
  }

  function evidenceOf(pointer, source) {
    const range = ranges(pointer.dataset.range);
    return [...source.querySelectorAll("mark")].filter((mark) => within(mark, range));
  }

  function addLine(className, text) {
    if (!text) return;
    const line = preview.appendChild(document.createElement("p"));
    line.className = className;
    line.dir = "auto";
    line.textContent = text;
  }

  function showPreview(pointer) {
    hidePreview();
    previewed = pointer;
    preview = pointer.closest(".pc").appendChild(document.createElement("div"));
    preview.className = preview.id = "pc-preview";
    preview.setAttribute("role", "tooltip");
    pointer.setAttribute("aria-describedby", preview.id);
    addLine("pc-note", pointer.dataset.note);
    const source = sourceOf(pointer);
    if (source) {
      const evidence = evidenceOf(pointer, source).map((mark) => mark.textContent).join("");
      const letters = [...(evidence || source.querySelector(".pc-snippet").textContent)];
      addLine("pc-title", source.querySelector(".pc-title").textContent);
      addLine("pc-place", pointer.dataset.place);
      addLine("pc-snippet", letters.slice(0, PREVIEW_LENGTH).join("") + (letters.length > PREVIEW_LENGTH ? "…" : ""));
    }
    placePreview();
  }

  function placePreview() {
    if (!preview) return;
    const anchor = previewed.getBoundingClientRect();
    const { width, height } = preview.getBoundingClientRect();
    const rightmost = document.documentElement.clientWidth - width - MARGIN;
    const fitsBelow = anchor.bottom + height + MARGIN < window.innerHeight || anchor.top < height;
    preview.style.left = `${Math.max(MARGIN, Math.min(anchor.left - MARGIN, rightmost))}px`;
    preview.style.top = `${fitsBelow ? anchor.bottom : anchor.top - height}px`;
  }

  function hidePreview() {
    previewed?.removeAttribute("aria-describedby");
    preview?.remove();
    preview = previewed = null;
  }

  // One source can hold evidence on several pages, so its card follows the chosen citation.
  function pointCardAt(source, pointer) {
    const link = source.querySelector(".pc-open");
    if (link && pointer.dataset.link) link.href = pointer.dataset.link;
    const hint = source.querySelector(".pc-hint");
    if (hint) hint.textContent = pointer.dataset.hint ?? "";
    if (pointer.dataset.citationId) source.dataset.citationId = pointer.dataset.citationId;
    source.querySelector(".pc-place").textContent = pointer.dataset.place ?? "";
  }

  function showEvidence(pointer) {
    const source = sourceOf(pointer);
    if (!source) return showPreview(pointer);
    for (const shown of pointer.closest(".pc").querySelectorAll(".pc-active")) {
      shown.classList.remove("pc-active", "pc-match");
    }
    const evidence = evidenceOf(pointer, source);
    const matches = ranges(pointer.dataset.matches);
    for (const mark of evidence) mark.classList.toggle("pc-match", within(mark, matches));
    for (const shown of [pointer, source, ...evidence]) shown.classList.add("pc-active");
    pointCardAt(source, pointer);
    const text = source.querySelector(".pc-document");
    if (text) {
      text.closest("details").open = true;
      text.scrollTop = evidence.length ? evidence[0].offsetTop - text.clientHeight / 4 : 0;
      text.focus({ preventScroll: true });
    }
    hidePreview();
    source.scrollIntoView({ block: "nearest" });
    report(source, "click");
  }

  function report(source, type) {
    const detail = {
      type,
      document_id: source.dataset.documentId,
      citation_id: source.dataset.citationId ?? null,
      answer_id: source.closest(".pc").dataset.answerId,
    };
    source.dispatchEvent(new CustomEvent("pincite:feedback", { bubbles: true, detail }));
  }

  function vote(button) {
    if (button.getAttribute("aria-pressed") === "true") return;
    for (const other of button.parentElement.children) other.setAttribute("aria-pressed", other === button);
    report(button.closest(".pc-source"), button.dataset.vote);
  }

  function showClaim(claim) {
    const tail = claim.nextElementSibling?.closest(".pc-tail");
    const pointer = claim.querySelector("[data-range]") ?? tail?.querySelector("[data-range]");
    if (pointer && window.getSelection().isCollapsed) showEvidence(pointer);
  }

  const onClick = {
    ".pc-pointer": showEvidence,
    ".pc-claim": showClaim,
    ".pc [data-vote]": vote,
    ".pc-open": (link) => report(link.closest(".pc-source"), "click"),
  };

  document.addEventListener("click", (event) => {
    for (const [selector, act] of Object.entries(onClick)) {
      const target = closest(event, selector);
      if (target) return act(target);
    }
  });

  for (const type of ["mouseover", "focusin"]) {
    document.addEventListener(type, (event) => {
      const pointer = closest(event, ".pc-marker");
      if (pointer) showPreview(pointer);
      else hidePreview();
    });
  }

  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    closest(event, ".pc-source")?.closest(".pc").querySelector(".pc-pointer.pc-active")?.focus();
    hidePreview();
  });

  document.addEventListener("scroll", placePreview, true);
})();
