// Fills the page from the API and posts the viewer's clicks and votes. Ids go through textContent;
// the only markup inserted is the viewer's, which the server has escaped.
(() => {
  "use strict";

  const PAGE_SIZE = 8;
  const REFRESH_MS = 3000;
  const TOKEN_KEY = "pincite-token";
  const HEADINGS = {
    retrieved_count: "Retrieved",
    cited_count: "Cited",
    clicked_count: "Clicks",
    feedback_positive: "For",
    feedback_negative: "Against",
    quality_score: "Quality",
  };
  const COLUMNS = {
    "high-value": ["cited_count", "clicked_count", "quality_score"],
    problematic: ["feedback_positive", "feedback_negative", "quality_score"],
    "never-cited": ["retrieved_count"],
  };

  const byId = (id) => document.getElementById(id);
  const voteIds = new Map();

  class TokenNeeded extends Error {}

  async function api(path, options = {}) {
    const token = sessionStorage.getItem(TOKEN_KEY);
    const response = await fetch(path, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
    if (response.status === 401) throw new TokenNeeded(token ? "That token is not the right one." : "");
    const body = await response.json();
    if (!response.ok) throw new Error(body.error.message);
    return body;
  }

  function figure(stats, column) {
    const value = stats[column];
    if (value === null) return "–";
    return column === "quality_score" ? value.toFixed(2) : value.toLocaleString();
  }

  class DocumentList {
    constructor(section) {
      this.section = section;
      this.columns = COLUMNS[section.dataset.list];
      this.cursors = [];
      section.append(byId("list").content.cloneNode(true));
      for (const column of this.columns) {
        const heading = Object.assign(document.createElement("th"), { scope: "col", textContent: HEADINGS[column] });
        this.part("thead tr").append(heading);
      }
      this.part(".next").addEventListener("click", () => this.turn([...this.cursors, this.nextCursor]));
      this.part(".previous").addEventListener("click", () => this.turn(this.cursors.slice(0, -1)));
    }

    part(selector) {
      return this.section.querySelector(selector);
    }

    turn(cursors) {
      this.cursors = cursors;
      this.part(".next").disabled = true;
      attempt(() => this.load());
    }

    async load() {
      const cursors = this.cursors;
      const query = new URLSearchParams({ limit: PAGE_SIZE, ...(cursors.length && { cursor: cursors.at(-1) }) });
      const page = await api(`lists/${this.section.dataset.list}?${query}`);
      if (cursors !== this.cursors) return;
      this.nextCursor = page.next_cursor;
      this.show(page.documents);
      Object.assign(this.part(".next"), { hidden: !page.next_cursor, disabled: false });
      this.part(".previous").hidden = !cursors.length;
    }

    show(documents) {
      const rows = document.createElement("tbody");
      for (const stats of documents) {
        const row = rows.insertRow();
        row.insertCell().appendChild(document.createElement("bdi")).textContent = stats.document_id;
        for (const column of this.columns) row.insertCell().textContent = figure(stats, column);
      }
      // Replacing equal rows would drop the reader's selection.
      if (!rows.isEqualNode(this.part("tbody"))) this.part("tbody").replaceWith(rows);
      this.part("table").hidden = !documents.length;
      this.part(".empty").hidden = documents.length > 0;
    }
  }

  const lists = [...document.querySelectorAll("[data-list]")].map((section) => new DocumentList(section));

  async function loadAnswers() {
    const { answers } = await api("flagged-answers");
    byId("answers").innerHTML = answers.map((answer) => answer.html).join("");
    byId("no-answers").hidden = answers.length > 0;
  }

  async function attempt(load) {
    try {
      await load();
      byId("load-problem").textContent = "";
      byId("content").hidden = false;
    } catch (error) {
      byId("load-problem").textContent = error.message;
      byId("sign-in").hidden = !(error instanceof TokenNeeded);
      if (error instanceof TokenNeeded) byId("content").hidden = true;
    }
  }

  // Answers are replaced only on request, so that they do not move while someone reads them.
  const refresh = () =>
    attempt(() => Promise.all([...lists.map((list) => list.load()), byId("answers").firstChild || loadAnswers()]));

  async function keepRefreshing() {
    if (byId("sign-in").hidden && !document.hidden) await refresh();
    setTimeout(keepRefreshing, REFRESH_MS);
  }

  // crypto.randomUUID exists only on HTTPS and loopback.
  const randomId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");

  // A vote that is cast or sent again keeps its id, and so counts once.
  function eventId({ type, answer_id, document_id }) {
    if (type === "click") return randomId();
    const vote = JSON.stringify([type, answer_id, document_id]);
    if (!voteIds.has(vote)) voteIds.set(vote, randomId());
    return voteIds.get(vote);
  }

  document.addEventListener("pincite:feedback", async ({ detail, target }) => {
    try {
      const body = JSON.stringify({ ...detail, event_id: eventId(detail), timestamp: new Date() });
      await api("feedback", { method: "POST", body, keepalive: true });
      byId("feedback-problem").textContent = "";
    } catch (error) {
      byId("feedback-problem").textContent = `Your feedback was not recorded. ${error.message}`;
      target.querySelector(`[data-vote="${detail.type}"]`)?.setAttribute("aria-pressed", false);
    }
  });

  function useToken(token) {
    // Anything else cannot stand in a header, and is no token of ours.
    sessionStorage.setItem(TOKEN_KEY, token.trim().replace(/[^!-~]/g, "?"));
    byId("sign-in").hidden = true;
  }

  byId("sign-in").addEventListener("submit", (event) => {
    event.preventDefault();
    useToken(byId("token").value);
    event.target.reset();
    refresh();
  });
  byId("refresh").addEventListener("click", () => attempt(loadAnswers));

  if (location.hash.startsWith("#token=")) {
    useToken(decodeURIComponent(location.hash.slice("#token=".length)));
    history.replaceState(null, "", location.pathname);
  }
  keepRefreshing();
})();
