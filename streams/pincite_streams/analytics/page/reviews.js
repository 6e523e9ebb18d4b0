// The form under the chosen claim, by which a reviewer marks it right or wrong.
const REVIEW_WORDS = { supported: "Right", unsupported: "Wrong" };
const LONGEST_COMMENT = 2000;

const rangeOf = ({ dataset }) => `${dataset.start}-${dataset.end}`;

class ReviewForm {
  // `reviews` are oldest first. `counted(number)` is told how many claims have one.
  constructor(answer, reviews, { sampled, counted }) {
    Object.assign(this, { answer, sampled, counted });
    this.reviews = new Map(reviews.map((review) => [`${review.char_start}-${review.char_end}`, review]));
    this.buttons = Object.entries(REVIEW_WORDS).map(([status, words]) => {
      const button = make("button", { type: "button", value: status, onclick: () => this.save(status) }, words);
      button.dataset.is = status;
      return button;
    });
    const onchange = () => this.current && this.save(this.current.status);
    this.comment = make("input", { ariaLabel: "Comment", placeholder: "Comment", maxLength: LONGEST_COMMENT, dir: "auto", onchange });
    this.progress = make("p", { className: "pc-hint" });
    this.element = make("div", { className: "review", role: "group", ariaLabel: "Your review" }, this.progress, ...this.buttons, this.comment);
    answer.addEventListener("pincite:claim", ({ target }) => this.turnTo(target));
  }

  get current() {
    return this.reviews.get(this.range);
  }

  turnTo(chosen) {
    if (!this.element.isConnected) chosen.after(this.element);
    if (this.range === rangeOf(chosen)) return;
    this.range = rangeOf(chosen);
    this.comment.value = this.current?.comment ?? "";
    this.show();
  }

  save(status) {
    const [char_start, char_end] = this.range.split("-").map(Number);
    const comment = this.comment.value.trim() || null;
    const { current, sampled } = this;
    if (current?.status === status && current.comment === comment && (current.sampled || !sampled)) return;
    const review = { answer_id: this.answer.dataset.answerId, char_start, char_end, status, comment, sampled };
    this.reviews.set(this.range, review);
    outbox.add("reviews", review);
    this.show();
    this.counted(this.reviews.size);
  }

  show() {
    for (const button of this.buttons) button.ariaPressed = button.value === this.current?.status;
    const claims = [...this.answer.querySelectorAll(".pc-flags li")];
    const reviewed = claims.filter((claim) => this.reviews.has(rangeOf(claim)));
    for (const claim of reviewed) {
      const sign = this.answer.querySelector(`.pc-sign[data-claim="${claim.dataset.claim}"]`);
      if (sign) sign.dataset.reviewed = REVIEW_WORDS[this.reviews.get(rangeOf(claim)).status];
    }
    this.progress.textContent = `By its sources, is this claim right or wrong? ${reviewed.length} of ${claims.length} reviewed.`;
  }
}
