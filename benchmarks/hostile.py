"""Answer events that are built to be expensive. `scale` shrinks them, for the tests."""

import random
from collections.abc import Callable, Sequence
from itertools import count, islice

from benchmarks.workloads import Writer

CLAIM = "Payment is due within 30 days of the invoice [1]."
PASSAGE = "Payment is due within 30 days of the invoice date."

_FEW_WORDS = ("pay", "fee", "due", "rent", "late", "term", "day", "30", "not", "may", "sign", "lease")
_RULE_WORDS = (
    "5 for rent",
    "7 for fees,",
    "9 for pay",
    "LRF",
    "Late Rent",
    "and",
    "over",
    "that",
    "denies",
    "due",
)
_MB = 1_000_000
_LONGEST_ANSWER = 200_000
_MOST_SOURCES = 1_000


def cases(scale: float = 1) -> dict[str, Callable[[], dict]]:
    """A function that builds each event, by the name of the case."""
    answer_size, source_count = int(_LONGEST_ANSWER * scale), max(2, int(_MOST_SOURCES * scale))

    def repeated(piece: str, size: int = _LONGEST_ANSWER) -> str:
        return (piece * (int(size * scale) // len(piece) + 1))[: int(size * scale)]

    def prose(size: int) -> str:
        sentences = int(size * scale) // 90 + 2
        return Writer(seed=4).event("", 0, 1, sentences)["sources"][0]["text"][: int(size * scale)]

    def numbered(pattern: str, size: int) -> str:
        pieces = islice(count(1), int(size * scale) // len(pattern) + 1)
        return "".join(pattern.format(number) for number in pieces)[: int(size * scale)]

    def shuffled(size: int, seed: int, words: Sequence[str] = _FEW_WORDS) -> str:
        """Sentences over a few words, so that everything nearly matches everything."""
        draw = random.Random(seed)
        sentences = (
            "The " + " ".join(draw.choices(words, k=40)) for _ in range(int(size * scale) // 160 + 1)
        )
        return ". ".join(sentences)[: int(size * scale)]

    def many(text: str, **fields: object) -> list[dict]:
        return [{"id": f"d{number}", "text": text, **fields} for number in range(source_count)]

    def chunks(text: str) -> list[dict]:
        step = len(text) // source_count
        starts = range(0, step * source_count, step)
        return [{"id": "d", "text": text[at : at + step + 20], "doc_char_start": at} for at in starts]

    def on_both_sides(text: Callable[[], str]) -> Callable[[], dict]:
        return lambda: _event(text()[:answer_size], [text()])

    texts = {
        "100,000 dots": lambda: repeated(".", 100_000),
        "one 150 KB sentence": lambda: prose(160_000).replace(".", "").lower()[: int(150_000 * scale)],
        "one token repeated for 1 MB": lambda: repeated("fee ", _MB),
        "a 1 MB word": lambda: repeated("a", _MB),
        "50,000 open brackets": lambda: repeated("[", 50_000),
        "a 5 MB source": lambda: prose(5 * _MB),
        "a 1 MB number": lambda: repeated("1,234.", _MB),
        "1 MB of combining marks": lambda: "e" + repeated("\u0301\u0323", _MB // 2),
        "1 MB of a letter that NFKC makes 18": lambda: repeated("\ufdfa", _MB // 3),
        "1 MB of Chinese": lambda: repeated("付款应在发票日期后三十天内支付", _MB // 3),
        "4 MB of tiny sentences": lambda: repeated("Go. ", 4 * _MB),
        "4 MB of words that never repeat": lambda: numbered("w{}x ", 4 * _MB),
        "1 MB of line breaks": lambda: repeated("\n", _MB) + PASSAGE,
        "1 MB of spaces": lambda: "Payment is due" + repeated(" ", _MB) + "within 30 days.",
        "1 MB of headings": lambda: numbered("# Section {0}.1\nFee {0} is due.\n", _MB),
        "1 MB of unclosed markup": lambda: repeated('<cite "(**`[^【<think ', _MB),
        "1 MB of German compounds": lambda: numbered(
            "Die Kündigungsfrist{} ist nicht der Zahlungstag. ", _MB
        ),
        "1 MB of refusals": lambda: repeated(
            "The sources do not mention a fee, no, we do not see " * 18 + "it. ", _MB
        ),
        "1 MB of names in brackets": lambda: numbered(
            "Fee due [f{0}.pdf] ([a](https://a.example/{0})). ", _MB
        ),
        "1 MB of negations and figures": lambda: numbered("not ${} never May ", _MB),
    }
    built: dict[str, Callable[[], dict]] = {}
    for name, text in texts.items():
        built[f"{name}, as source"] = lambda text=text: _event(CLAIM, [text()])
        built[f"{name}, as answer and source"] = on_both_sides(text)
    return built | {
        "a 1 MB word, as answer": lambda: _event(repeated("a", _MB), [PASSAGE]),
        "[1-999999999]": lambda: _event(f"{PASSAGE} [1-999999999]", [f"{PASSAGE} [1-999999999]"]),
        "an answer of [1-999999999]": lambda: _event(repeated("Fee due [1-999999999]. "), many(PASSAGE)),
        "1,000 sources, an answer of [1-20]": lambda: _event(repeated("Fee due [1-20]. "), many(PASSAGE)),
        "1,000 sources, an answer of [1-1000]": lambda: _event(repeated("Fee due [1-1000]. "), many(PASSAGE)),
        "1,000 sources, one claim with 35,000 markers": lambda: _event(
            PASSAGE[:-1] + repeated(numbered("[{}]", 4_800), 199_000), many(PASSAGE)
        ),
        "1,000 sources, an answer of tiny sentences": lambda: _event(
            repeated("Pay it. "), many(repeated("Pay it. ", 4_000))
        ),
        "1,000 equal sources, 4,000 claims": lambda: _event(
            repeated(f"{CLAIM} "), many(repeated(f"{PASSAGE} ", 7_000))
        ),
        "1,000 chunks of 7 MB, the longest answer": lambda: _event(
            prose(_LONGEST_ANSWER), chunks(prose(7 * _MB))
        ),
        "twelve words in every order": lambda: _event(shuffled(_LONGEST_ANSWER, 1), [shuffled(5 * _MB, 2)]),
        "clauses, series and acronyms in every order": lambda: _event(
            shuffled(_LONGEST_ANSWER, 1, _RULE_WORDS), [shuffled(5 * _MB, 2, _RULE_WORDS)]
        ),
        "emoji in UTF-16 offsets": lambda: _event(
            repeated("Pay 😀 the fee. "), [repeated("Pay 😀 the fee. ", 400_000)], offset_unit="utf16"
        ),
        "hymn headers and label markers": lambda: _event(
            numbered("Agni is praised (RV 1.{}). ", _LONGEST_ANSWER),
            chunks(numbered("[01-{0:03}] HYMN I. Agni is praised in {0}.\n", 2 * _MB)),
            label_profile="vedic",
        ),
        "a 1 MB title, address and heading, cited 4,000 times": lambda: _event(
            repeated(f"{CLAIM} "),
            [
                {
                    "id": "d",
                    "text": PASSAGE,
                    "title": repeated("t ", _MB),
                    "url": "https://example.com/" + repeated("u", _MB),
                    "metadata": {"heading": repeated("h ", _MB), "section": repeated("s", _MB)},
                }
            ],
        ),
        "the longest ids, cited 25,000 times": lambda: (
            _event(repeated("Pay it. "), [{"id": name * 4096, "text": f"Pay it {name}."} for name in "xyz"])
            | {"answer_id": "a" * 4096}
        ),
        "1 MB of spaces in a sentence cited 4,000 times": lambda: _event(
            repeated(f"{CLAIM} "), [PASSAGE.replace(" due ", " due " + repeated(" ", _MB))]
        ),
        "a 1 MB word in a sentence cited 4,000 times": lambda: _event(
            repeated(f"{CLAIM} "), [PASSAGE.replace(" due ", f" due {repeated('a', _MB)} ")]
        ),
        "a label of 1,000 chunks, cited 6,000 times": lambda: _event(
            numbered("Fee {} is due (Section 3.2). ", _LONGEST_ANSWER),
            many(PASSAGE, metadata={"section": "Section 3.2"}),
        ),
        "a 7 MB question": lambda: _event(CLAIM, [PASSAGE], question=prose(7 * _MB)),
        "7 MB of empty arrays in an unknown field": lambda: _event(
            CLAIM, [PASSAGE], unknown=[[]] * int(1_750_000 * scale)
        ),
    }


def _event(answer: str, sources: list, **fields: object) -> dict:
    return {"answer_id": "hostile", "answer": answer, "sources": sources, **fields}
