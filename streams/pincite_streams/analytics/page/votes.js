// Clicks and votes. The browser remembers its votes, so that a changed one names the one that it replaces.
const VOTES_KEY = "pincite-votes";
const REMEMBERED_VOTES = 5000;
const DOUBLE_CLICK_MS = 1000;

const voteKey = (answerId, documentId) => JSON.stringify([answerId, documentId]);
let lastClick = {};

function showVotes(answer) {
  const votes = new Map(stored(VOTES_KEY));
  for (const button of answer.querySelectorAll("[data-vote]")) {
    const key = voteKey(answer.dataset.answerId, button.closest(".pc-source").dataset.documentId);
    button.ariaPressed = votes.get(key) === button.dataset.vote;
  }
}

function countClick(feedback, time) {
  const key = JSON.stringify(feedback);
  const isRepeat = key === lastClick.key && time - lastClick.time < DOUBLE_CLICK_MS;
  lastClick = { key, time };
  if (!isRepeat) outbox.add("feedback", { ...feedback, timestamp: new Date() });
}

function countVote(feedback) {
  const votes = new Map(stored(VOTES_KEY));
  const key = voteKey(feedback.answer_id, feedback.document_id);
  const replaces = votes.get(key);
  if (replaces === feedback.type) return;
  store(VOTES_KEY, [...votes.set(key, feedback.type)].slice(-REMEMBERED_VOTES));
  outbox.add("feedback", { ...feedback, replaces, timestamp: new Date() });
}

document.addEventListener("pincite:feedback", ({ detail, target, timeStamp }) => {
  if (detail.type === "click") return countClick(detail, timeStamp);
  countVote(detail);
  showVotes(target.closest(".pc"));
});
