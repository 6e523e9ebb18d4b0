// The three lists of documents, and the lookup.
const DOCUMENTS_A_PAGE = 8;
const TYPING_PAUSE_MS = 250;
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

function figure(stats, column) {
  const value = stats[column];
  if (value === null) return "–";
  return column === "quality_score" ? value.toFixed(2) : value.toLocaleString("en");
}

// As on a source's card: the title, then the id.
function nameOf({ title, document_id }) {
  const id = title && title !== document_id && make("bdi", { className: "pc-id" }, document_id);
  return [make("bdi", { className: "pc-title" }, title || document_id), id];
}

function showDocuments(holder, documents, columns, empty) {
  const heading = (text) => make("th", { scope: "col" }, text);
  const row = (stats) => make("tr", {}, make("td", {}, ...nameOf(stats)), ...columns.map((column) => make("td", {}, figure(stats, column))));
  const head = make("thead", {}, make("tr", {}, heading("Document"), ...columns.map((column) => heading(HEADINGS[column]))));
  const table = make("table", { className: "pc-table" }, head, make("tbody", {}, ...documents.map(row)));
  const shown = documents.length ? table : make("p", { className: "pc-empty" }, empty);
  // Replacing equal rows would drop the reader's selection.
  if (!shown.isEqualNode(holder.firstChild)) holder.replaceChildren(shown);
}

// `attempt(load)` shows what goes wrong.
class DocumentList {
  constructor(section, attempt) {
    Object.assign(this, { name: section.dataset.list, cursors: [], rows: make("div") });
    this.pager = new Pager((by) => {
      this.cursors = by > 0 ? [...this.cursors, this.nextCursor] : this.cursors.slice(0, -1);
      this.pager.show("Loading…", false, false);
      attempt(() => this.load());
    });
    section.append(this.pager.element, this.rows);
  }

  async load() {
    const cursors = this.cursors;
    const query = new URLSearchParams({ limit: DOCUMENTS_A_PAGE, ...(cursors.length && { cursor: cursors.at(-1) }) });
    const page = await api(`lists/${this.name}?${query}`);
    if (cursors !== this.cursors) return;
    this.nextCursor = page.next_cursor;
    this.pager.show(`Page ${cursors.length + 1}`, cursors.length > 0, Boolean(page.next_cursor));
    this.pager.element.hidden = !cursors.length && !page.next_cursor;
    showDocuments(this.rows, page.documents, COLUMNS[this.name], "None yet.");
  }
}

function startLookup(attempt) {
  const [field, found] = [byId("wanted"), document.querySelector(".found")];
  let timer;
  async function search() {
    const wanted = field.value;
    const { documents } = await api(`documents?${new URLSearchParams({ search: wanted })}`);
    if (wanted === field.value) showDocuments(found, documents, Object.keys(HEADINGS), "No document has that in its id or title.");
  }
  field.addEventListener("input", () => {
    clearTimeout(timer);
    if (!field.value.trim()) return found.replaceChildren();
    if (!found.firstChild) found.append(make("p", { className: "pc-empty" }, "Searching…"));
    timer = setTimeout(() => attempt(search), TYPING_PAUSE_MS);
  });
}
