// A list of answers with a summary and filters, which opens one answer at a time. What it shows is
// in the address after `#`, so that every view has a link and the browser's Back works.
(() => {
  "use strict";

  const { make, preselect } = window.pinciteViewer;
  const DECISIONS = { fail: "✗ Fail", review: "! Review", pass: "✓ Pass" };
  // As in text.py, worst first.
  const VERDICTS = {
    contradicted: ["✗", "contradicted"],
    not_found: ["∅", "not found"],
    unsupported: ["✗", "unsupported"],
    partial: ["~", "partly supported"],
    undecided: ["?", "undecided"],
    backed: ["✓", "backed"],
    supported: ["✓", "supported"],
  };
  const FILTERS = {
    decision: (entry) => [entry.decision],
    finding: (entry) => Object.keys(entry.counts),
    reason: (entry) => entry.reasons,
    app: (entry) => [entry.app],
    model: (entry) => [entry.model],
    variant: (entry) => [entry.variant],
  };
  const SENDERS_NAMES = ["app", "model", "variant"];

  const spoken = (code) => code[0].toUpperCase() + code.slice(1).replaceAll("_", " ");
  const number = (count) => count.toLocaleString("en");
  const state = () => new URLSearchParams(location.hash.slice(1));

  function badge(className, is, text) {
    const made = make("span", { className }, text);
    made.dataset.is = is;
    return made;
  }

  function addressWith(changes) {
    const next = state();
    for (const [name, value] of Object.entries(changes)) value ? next.set(name, value) : next.delete(name);
    return `#${next}`;
  }

  function severity({ decision, counts }) {
    const doubts = (counts.not_found ?? 0) + (counts.unsupported ?? 0);
    return [-Object.keys(DECISIONS).indexOf(decision), counts.contradicted ?? 0, doubts, (counts.partial ?? 0) + (counts.undecided ?? 0)];
  }

  function worstFirst(entries) {
    const ranked = entries.map((entry) => [severity(entry), entry]);
    ranked.sort(([one], [other]) => other.map((value, at) => value - one[at]).find(Boolean) ?? 0);
    return ranked.map(([, entry]) => entry);
  }

  // Both buttons are always there, above what they change, so that they stay under the pointer.
  class Pager {
    constructor(turn) {
      const button = (text, by) => make("button", { type: "button", onclick: ({ target }) => target.ariaDisabled === "true" || turn(by) }, text);
      [this.place, this.previous, this.next] = [make("span", { role: "status" }), button("Previous", -1), button("Next", 1)];
      this.element = make("span", { className: "pc-pager" }, this.place, this.previous, this.next);
    }

    show(text, hasPrevious, hasNext) {
      this.place.textContent = text;
      this.previous.ariaDisabled = !hasPrevious;
      this.next.ariaDisabled = !hasNext;
    }
  }

  class Listing {
    // `load(id, entry)` gives an answer's HTML. `shown(article)` is told when it is on the page.
    constructor(root, { load, shown = () => {}, pageSize = 25 }) {
      Object.assign(this, { load, shown, pageSize, entries: [], matching: [], empty: "", opened: null });
      this.tiles = make("div", { className: "pc-tiles" });
      this.rows = make("ol", { className: "pc-rows" });
      this.pages = new Pager((by) => this.change({ page: this.page + by > 1 && this.page + by }));
      this.clear = make("a", {}, "Clear filters");
      const bar = make("div", { className: "pc-toolbar" }, this.clear, this.pages.element);
      this.overview = make("section", { ariaLabel: "Answers" }, this.tiles, make("div", { className: "pc-card" }, this.makeFilters(), bar, this.rows));

      this.back = make("a", {}, "← All answers");
      this.steps = new Pager((by) => this.step(by));
      this.stage = make("div", { className: "pc-stage", tabIndex: -1 });
      const top = make("nav", { className: "pc-toolbar pc-top" }, this.back, this.steps.element);
      this.reader = make("section", { ariaLabel: "Answer", hidden: true }, top, this.stage);
      root.append(this.overview, this.reader);
      addEventListener("hashchange", () => this.render());
      document.addEventListener("keydown", (event) => {
        const isTyping = event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey;
        if (!isTyping && this.reader.checkVisibility() && "jk".includes(event.key)) this.step(event.key === "j" ? 1 : -1);
      });
    }

    makeFilters() {
      const update = ({ target }) => this.change({ [target.name]: target.value, page: null });
      const search = make("input", { type: "search", name: "q", placeholder: "Text or id", oninput: update });
      const selects = Object.keys(FILTERS).map((name) => make("select", { name, onchange: update }));
      this.fields = [search, ...selects];
      const labelled = (field) => {
        const name = field === search ? "Search" : spoken(field.name);
        field.ariaLabel = name;
        return make("div", {}, make("span", { ariaHidden: "true" }, name), field);
      };
      return make("div", { className: "pc-filters", role: "search" }, ...this.fields.map(labelled));
    }

    // `empty` says why there are none.
    show(entries, empty) {
      const seen = new Map();
      for (const entry of entries) {
        // An id may occur more than once in a file, and each answer needs a link of its own.
        entry.repeat = seen.get(entry.answer_id) ?? 0;
        seen.set(entry.answer_id, entry.repeat + 1);
      }
      Object.assign(this, { entries, empty });
      this.render();
    }

    // Loads the open answer again.
    reopen() {
      this.opened &&= "outdated";
      this.render();
    }

    change(changes) {
      history.replaceState(null, "", addressWith(changes));
      this.render();
    }

    step(by) {
      const entry = this.position >= 0 && this.matching[this.position + by];
      if (entry) this.change({ answer: entry.answer_id, repeat: entry.repeat });
    }

    select(wanted, except) {
      const words = (wanted.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
      const filters = Object.entries(FILTERS).filter(([name]) => name !== except && wanted.get(name));
      return this.entries.filter((entry) => {
        entry.searched ??= `${entry.answer_id}\n${entry.question ?? ""}\n${entry.text}`.toLowerCase();
        return filters.every(([name, of]) => of(entry).includes(wanted.get(name))) && words.every((word) => entry.searched.includes(word));
      });
    }

    render() {
      const wanted = state();
      const [id, left] = [wanted.get("answer"), this.opened];
      this.matching = this.select(wanted);
      this.overview.hidden = id !== null;
      this.reader.hidden = id === null;
      if (id !== null) return this.renderAnswer(id, Number(wanted.get("repeat")));
      this.opened = null;
      this.stage.replaceChildren();
      this.renderSummary(wanted);
      this.renderRows(wanted);
      if (left) this.rows.children[this.position % this.pageSize]?.querySelector("a")?.focus();
    }

    countsBy(name, wanted) {
      const counts = new Map();
      for (const entry of this.select(wanted, name)) {
        for (const value of FILTERS[name](entry)) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
      }
      return counts;
    }

    renderSummary(wanted) {
      const decisions = this.countsBy("decision", wanted);
      const total = [...decisions.values()].reduce((sum, count) => sum + count, 0);
      const tiles = [["", "Answers"], ...Object.entries(DECISIONS)].map(([decision, words], at) => {
        const tile = this.tiles.children[at] ?? this.tiles.appendChild(make("a", { className: "pc-tile" }));
        const count = decision ? (decisions.get(decision) ?? 0) : total;
        Object.assign(tile, { href: addressWith({ decision, page: null }), ariaCurrent: decision === (wanted.get("decision") ?? "") });
        tile.dataset.is = decision;
        tile.replaceChildren(make("span", {}, words), make("strong", {}, number(count)));
        return tile;
      });
      tiles.at(-1).hidden = !this.entries.some((entry) => entry.decision === "pass");
      for (const field of this.fields) {
        const value = wanted.get(field.name) ?? "";
        if (field.name in FILTERS) this.renderOptions(field, value, this.countsBy(field.name, wanted));
        if (field.value !== value) field.value = value;
      }
      const names = this.fields.map((field) => field.name);
      this.clear.hidden = !names.some((name) => wanted.get(name));
      this.clear.href = addressWith(Object.fromEntries([...names, "page"].map((name) => [name, null])));
    }

    renderOptions(field, chosen, counts) {
      if (chosen && !counts.has(chosen)) counts.set(chosen, 0);
      const order = Object.keys({ ...DECISIONS, ...VERDICTS });
      const isSenders = SENDERS_NAMES.includes(field.name);
      const sorted = [...counts].sort(([one, few], [other, many]) => (!isSenders && order.indexOf(one) - order.indexOf(other)) || many - few);
      const options = sorted.map(([value, count]) => new Option(`${isSenders ? value : spoken(value)} (${number(count)})`, value));
      field.replaceChildren(new Option("All", ""), ...options);
      field.parentElement.hidden = isSenders && !chosen && !this.entries.some((entry) => entry[field.name]);
    }

    renderRows(wanted) {
      const total = this.matching.length;
      const last = Math.max(1, Math.ceil(total / this.pageSize));
      this.page = Math.min(last, Math.max(1, parseInt(wanted.get("page")) || 1));
      const start = (this.page - 1) * this.pageSize;
      const entries = this.matching.slice(start, start + this.pageSize);
      this.pages.show(total ? `${number(start + 1)}–${number(start + entries.length)} of ${number(total)}` : "", this.page > 1, this.page < last);
      this.rows.replaceChildren(...entries.map((entry) => this.row(entry)));
      if (!total) this.rows.append(make("li", { className: "pc-empty" }, this.entries.length ? "No answer matches these filters." : this.empty));
    }

    row(entry) {
      const time = entry.time && `${new Date(entry.time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
      const facts = [entry.answer_id, entry.app, entry.model, entry.variant, time].filter(Boolean).map((fact) => make("bdi", {}, fact));
      const counts = Object.entries(entry.counts).map(([verdict, count]) => {
        const [sign, words] = VERDICTS[verdict];
        return badge("pc-badge", verdict, `${sign} ${count} ${words}`);
      });
      if (entry.reasons.includes("missing_source")) counts.unshift(badge("pc-badge", "missing_source", "✗ missing source"));
      if (entry.note) counts.push(badge("pc-badge", "note", entry.note));
      const link = make("a", { href: addressWith({ answer: entry.answer_id, repeat: entry.repeat }), dir: "auto" }, entry.question || entry.worst_claim || entry.answer_id);
      const claim = entry.question && make("p", { className: "pc-worst", dir: "auto" }, entry.worst_claim);
      const about = make("div", {}, link, claim, make("p", { className: "pc-facts" }, ...facts));
      return make("li", {}, badge("pc-decision", entry.decision, DECISIONS[entry.decision]), about, make("p", { className: "pc-counts" }, ...counts));
    }

    async renderAnswer(id, repeat) {
      const isIt = (entry) => entry.answer_id === id && entry.repeat === repeat;
      const at = (this.position = this.matching.findIndex(isIt));
      const total = this.matching.length;
      this.steps.show(at < 0 ? "" : `${number(at + 1)} of ${number(total)}`, at > 0, at >= 0 && at + 1 < total);
      this.back.href = addressWith({ answer: null, repeat: null, page: at >= this.pageSize && Math.floor(at / this.pageSize) + 1 });
      const key = `${repeat} ${id}`;
      if (this.opened === key) return;
      if (!this.opened) this.stage.focus({ preventScroll: true });
      this.opened = key;
      this.stage.replaceChildren(make("p", { className: "pc-card pc-empty", role: "status" }, "Loading…"));
      try {
        const html = await this.load(id, this.entries.find(isIt));
        if (this.opened !== key) return;
        // The only markup that is ever inserted: the fragment, in which users' text is escaped.
        this.stage.innerHTML = html;
        scrollTo(0, 0);
        this.shown(this.stage.firstElementChild);
        preselect(this.stage.firstElementChild);
      } catch (error) {
        if (this.opened !== key) return;
        this.opened = "failed";
        this.stage.replaceChildren(make("p", { className: "pc-card pc-empty", role: "alert" }, error.message));
      }
    }
  }

  Object.assign(window.pinciteViewer, { Listing, Pager, state, worstFirst });
})();
