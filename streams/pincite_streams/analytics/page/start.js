// Fills the page, keeps it current, and asks for the token.
const REFRESH_MS = 3000;
const ANSWERS_A_PAGE = 10;
const TOKEN_LINK = "#token=";
const QUEUES = {
  flagged: {
    about: "Recent answers with a failed marker or a claim that is not supported, newest first.",
    empty: "No recent answer is flagged.",
  },
  random: {
    about: "Recent answers, drawn whatever their verdicts. For unbiased labels, take them in order and review every claim.",
    empty: "There is no recent answer.",
  },
};

const wantedQueue = () => (state().get("queue") === "random" ? "random" : "flagged");
const reviewedNote = (count) => count && `${count} reviewed`;
// The reviews of the answers that have been loaded, each until it is shown.
const loadedReviews = new Map();
let shownQueue = null;
let hasAnswerFailed = false;

async function loadAnswer(id) {
  try {
    // Read first: a review that leaves the outbox meanwhile may be missing from the reply.
    const waiting = outbox.waiting("reviews").filter((review) => review.answer_id === id);
    const { html, reviews } = await api(`page/answer?${new URLSearchParams({ id })}`);
    loadedReviews.set(id, [...reviews, ...waiting]);
    hasAnswerFailed = false;
    return html;
  } catch (error) {
    hasAnswerFailed = error.status !== 404;
    throw error;
  }
}

function startReview(answer) {
  const entry = listing.matching[listing.position];
  const id = state().get("answer");
  // The page shows control characters as U+FFFD, and events must carry the id as it is.
  answer.dataset.answerId = id;
  const counted = (count) => entry && (entry.note = reviewedNote(count));
  new ReviewForm(answer, loadedReviews.get(id), { sampled: shownQueue === "random" && Boolean(entry), counted });
  loadedReviews.clear();
  showVotes(answer);
}

async function loadQueue() {
  const queue = wantedQueue();
  const { answers } = await api(`page/queues/${queue}`);
  if (queue !== wantedQueue()) return;
  shownQueue = queue;
  listing.show(answers.map((entry) => ({ ...entry, note: reviewedNote(entry.reviewed) })), QUEUES[queue].empty);
}

function showTabs() {
  const queue = wantedQueue();
  for (const tab of document.querySelectorAll("[data-queue]")) tab.ariaCurrent = tab.dataset.queue === queue;
  byId("about-queue").textContent = QUEUES[queue].about;
  byId("answers").classList.toggle("sampling", queue === "random");
}

async function attempt(load) {
  try {
    await load();
    byId("load-problem").textContent = "";
    byId("content").hidden = false;
  } catch (error) {
    byId("load-problem").textContent = error.message;
    byId("sign-in").hidden = error.status !== 401;
    if (error.status === 401) byId("content").hidden = true;
  }
  byId("loading").hidden = !(byId("content").hidden && byId("sign-in").hidden);
}

// Answers are replaced only on request, so that they do not move while someone reads them.
function refresh() {
  outbox.send();
  if (hasAnswerFailed) listing.reopen();
  const needsAnswers = shownQueue !== wantedQueue() || !listing.entries.length;
  return attempt(() => Promise.all([...lists.map((list) => list.load()), needsAnswers && loadQueue()]));
}

async function keepRefreshing() {
  if (byId("sign-in").hidden && !document.hidden) await refresh();
  setTimeout(keepRefreshing, REFRESH_MS);
}

function reloadQueue() {
  shownQueue = null;
  if (!listing.overview.hidden) listing.show([], "Loading…");
  attempt(loadQueue);
}

function signIn(token) {
  keepToken(token);
  byId("sign-in").hidden = true;
  byId("loading").hidden = !byId("content").hidden;
}

function takeTokenLink() {
  if (!location.hash.startsWith(TOKEN_LINK)) return false;
  // A `%` that starts no escape stands for itself.
  const escaped = location.hash.slice(TOKEN_LINK.length);
  signIn(escaped.replace(/%([0-9a-f]{2})/gi, (_, code) => String.fromCharCode(parseInt(code, 16))));
  history.replaceState(null, "", location.pathname);
  return true;
}

addEventListener("hashchange", () => {
  if (takeTokenLink()) refresh();
  else if (shownQueue !== wantedQueue()) reloadQueue();
  showTabs();
});
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(byId("token").value);
  event.target.reset();
  refresh();
});
byId("refresh").addEventListener("click", reloadQueue);
byId("to-documents").addEventListener("click", () => {
  byId("documents").scrollIntoView();
  byId("wanted").focus();
});

const listing = new Listing(byId("answers"), { load: loadAnswer, shown: startReview, pageSize: ANSWERS_A_PAGE });
const lists = [...document.querySelectorAll("[data-list]")].map((section) => new DocumentList(section, attempt));
startLookup(attempt);
takeTokenLink();
showTabs();
keepRefreshing();
