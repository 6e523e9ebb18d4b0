"""The Markdown structure of an answer: which runs of lines are prose, and which are not to be graded."""

import re
from typing import Final, final

from mypy_extensions import mypyc_attr

from pincite.core.answer.titles import is_heading, is_reference, is_statement
from pincite.core.text.chars import HIDDEN, skip_blanks, trim_blanks
from pincite.core.text.sentences import item_marker_end

_QUIET_START: Final = re.compile(
    r"<(?P<tag>think|thinking|thought|reasoning|scratchpad)>"
    r"|(?P<channel><\|channel\|?>(?:thought|analysis|commentary)|\[THINK\]|◁think▷|<\|begin_of_thought\|>)"
    r"|<(?P<folded>details)\b(?:[^<>\n]{0,200}reasoning[^<>\n]{0,200}+>"
    r"|[^<>\n]{0,200}+>\s{0,20}+<summary>[^\n]{0,30}?\b(?:think|thought|reasoning))"
    r"|^[ \t]{0,12}(?P<fence>`{3,9}|~{3,9})(?![^`\n]{0,400}`)",
    re.M | re.I,
)
_QUIET_SIGNS: Final = ["<", "`", "~", "[THINK", "◁"]
_CHANNEL_END: Final = re.compile(
    r"<channel\|>|<\|end\|>(?:<\|start\|>assistant)?(?:<\|channel\|>final<\|message\|>)?|\[/THINK\]|◁/think▷"
    r"|<\|end_of_thought\|>"
)
_ANSWER_LABEL: Final = re.compile(r"^[#*_ ]{0,9}(?:final )?answer[*_]{0,2}(?::|$)|<answer>", re.M | re.I)
_NEXT_PARAGRAPH: Final = re.compile(r"\S[ \t\r]{0,20}+\n[ \t\r]{0,20}+\n(?=\s{0,200}+\S)")
_RULE: Final = re.compile(r"[-*_=|:+ \t]{3,}+\Z")
_HEADING: Final = re.compile(r"#{1,6}[ \t]")
_BOLD_HEADING: Final = re.compile(r"(\*\*|__)([^*_.!?\x01]{1,60})\1:?\Z")
_TASK_BOX: Final = re.compile(r"\[[ xX]\] ")
_SOURCES_HEADING: Final = re.compile(
    r"[#*_ (]{0,9}(?:sources?|references?|citations?|bibliography|footnotes|"
    r"works cited|quellen?|fuentes?|références?)(?: used| cited)?"
    r"[*_ ]{0,3}(?::[*_ ]{0,3}|\Z)",
    re.I,
)
_FOOTNOTE: Final = re.compile(r"\x01++:")
_REFERENCE: Final = re.compile(
    r"\x01|https?://|www\.|\.(?:pdf|docx?|xlsx?|pptx?|txt|md|html?|csv)\b|\b(?:19|20)\d\d\b|\bp(?:age|p?\.) ?\d"
)


@final
@mypyc_attr(acyclic=True)
class Block:
    """A range of the answer. `keeps_markers` is false where brackets cite nothing, as in a source list."""

    def __init__(self, start: int, end: int, paragraph: int, is_prose: bool) -> None:
        self.start = start
        self.end = end
        self.paragraph = paragraph
        self.is_prose = is_prose
        self.is_item = False
        self.is_heading = False
        self.keeps_markers = True
        self.header: Block | None = None  # of the table that it is a row of


def quiet_ranges(answer: str) -> list[tuple[int, int]]:
    """Fenced code and reasoning blocks."""
    ranges: list[tuple[int, int]] = []
    if not any(sign in answer for sign in _QUIET_SIGNS):
        return ranges
    opening = answer.find("<think>")
    at = answer.rfind("</think>", 0, len(answer) if opening < 0 else opening)
    if at >= 0:  # some models leave the opening tag in the prompt, for each round of their reasoning
        ranges.append((0, at + len("</think>")))
    found = _QUIET_START.search(answer, ranges[0][1] if ranges else 0)
    while found is not None:
        end = _closed_at(answer, found, len(answer))
        if end < 0 and answer[max(0, found.start() - 2) : found.start()].strip(" ")[-1:].isalpha():
            return ranges  # "opens its notes with a <think> tag" only speaks of one
        if end < 0:
            end = len(answer) if found["fence"] else _end_of_open_reasoning(answer, found.end())
            return [*ranges, (found.start(), end)]
        ranges.append((found.start(), end))
        found = _QUIET_START.search(answer, end)
    return ranges


def unclosed_at(answer: str) -> int:
    """Where a quiet range starts whose end has not been written; else the answer's length."""
    for start, end in quiet_ranges(answer)[-1:]:
        found = _QUIET_START.match(answer, start)
        if found is not None and _closed_at(answer, found, end) < 0:
            return start
    return len(answer)


def _closed_at(answer: str, opening: re.Match[str], limit: int) -> int:
    """The end of what closes it, or -1."""
    if opening["channel"]:
        found = _CHANNEL_END.search(answer, opening.end(), limit)
        return -1 if found is None else found.end()
    closer = opening["fence"] or f"</{opening['tag'] or opening['folded']}>"
    at = answer.find(closer, opening.end(), limit)
    return at if at < 0 else at + len(closer)


def _end_of_open_reasoning(answer: str, start: int) -> int:
    """Readers see what follows a tag that never closes, so as little as is surely reasoning goes unchecked."""
    label = _ANSWER_LABEL.search(answer, start)
    if label is not None:
        return label.start()
    paragraph = _NEXT_PARAGRAPH.search(answer, start)
    return start if paragraph is None else paragraph.end()


def find_blocks(text: str, quiet: list[tuple[int, int]]) -> list[Block]:
    """The blocks of an answer whose markers are hidden."""
    lines = _lines(text, quiet)
    _mark_source_list(text, lines)
    blocks: list[Block] = []
    open_to_more = False
    for number, line in enumerate(lines):
        stands_alone = not line.is_prose or _read_structure(
            text, line, lines[number + 1] if number + 1 < len(lines) else None
        )
        if number > 1 and stands_alone and line.paragraph == lines[number - 2].paragraph:
            above = lines[number - 1]
            line.header = (
                lines[number - 2] if above.header is None and _is_rule(text, above) else above.header
            )
        if open_to_more and not stands_alone and not line.is_item and line.paragraph == blocks[-1].paragraph:
            blocks[-1].end = line.end
        else:
            blocks.append(line)
            open_to_more = not stands_alone
    return blocks


def _lines(text: str, quiet: list[tuple[int, int]]) -> list[Block]:
    """A block for each line that is not blank, and one for each quiet range."""
    lines: list[Block] = []
    at = 0
    for start, end in [*quiet, (len(text), len(text))]:
        while at < start:
            line_end = text.find("\n", at, start)
            line_end = start if line_end < 0 else line_end
            _add_line(text, at, line_end, True, lines)
            at = line_end + 1
        _add_line(text, start, end, False, lines)
        at = end
    return lines


def _add_line(text: str, start: int, end: int, is_prose: bool, lines: list[Block]) -> None:
    start = skip_blanks(text, start, end)
    end = trim_blanks(text, start, end)
    if start < end:
        paragraph = lines[-1].paragraph + (text.count("\n", lines[-1].end, start) > 1) if lines else 0
        lines.append(Block(start, end, paragraph, is_prose))


def _read_structure(text: str, line: Block, following: Block | None) -> bool:
    """Strip a line's quote and list marks, and say whether it is a block by itself."""
    if (
        text[line.start].isalpha()
        and text[line.end - 1] == "."
        and text[line.start + 1 : line.start + 2].isalpha()
    ):
        return False
    underlined = following is not None and following.paragraph == line.paragraph and _is_rule(text, following)
    is_row = text[line.start] == "|" or (text.count("|", line.start, line.end) > 1)
    is_title = underlined and (is_row or _is_title(text, line))
    if (
        is_title
        or _is_rule(text, line)
        or (_HEADING.match(text, line.start) and not is_statement(text[line.start : line.end]))
        or (following is not None and _is_bold_heading(text, line))
    ):
        line.is_prose, line.is_heading = False, not is_row and not _is_rule(text, line)
        return True
    if not is_row:
        _strip_marks(text, line)
    return is_row


def _is_title(text: str, line: Block) -> bool:
    return text[line.end - 1] not in ".!\x01" and not is_statement(text[line.start : line.end])


def _is_rule(text: str, line: Block) -> bool:
    return not text[line.start].isalnum() and _RULE.match(text, line.start, line.end) is not None


def _is_bold_heading(text: str, line: Block) -> bool:
    found = _BOLD_HEADING.match(text, line.start, line.end)
    return found is not None and is_heading(found[2])


def _strip_marks(text: str, line: Block) -> None:
    start = line.start
    heading = _HEADING.match(text, line.start, line.end)
    start = start if heading is None else skip_blanks(text, heading.end(), line.end)
    while start < line.end and text[start] == ">":
        start = skip_blanks(text, start + 1, line.end)
    after = item_marker_end(text, start)
    if start < after < line.end:
        line.is_item = True
        start = skip_blanks(text, after, line.end)
        if _TASK_BOX.match(text, start):
            start = skip_blanks(text, start + 3, line.end)
    if start < line.end:
        line.start = start


def _mark_source_list(text: str, lines: list[Block]) -> None:
    """Lists of sources under their heading, footnote texts, and reference lines at the answer's end."""
    listing = False
    for line in lines:
        heading = _SOURCES_HEADING.match(text, line.start, line.end)
        if heading is not None:
            listing = heading.end() == line.end or _is_entry(text, heading.end(), line.end)
        else:
            listing = listing and _is_entry(text, line.start, line.end)
        if listing or (text[line.start] == HIDDEN and _FOOTNOTE.match(text, line.start)):
            line.is_prose = line.keeps_markers = False
    for number in range(len(lines) - 1, 0, -1):
        line = lines[number]
        title = text[line.start : line.end].strip(HIDDEN)
        if text[line.start] != HIDDEN or not title or not is_reference(title):
            break
        line.is_prose = line.keeps_markers = False


def _is_entry(text: str, start: int, end: int) -> bool:
    """Whether a line under "Sources" names a source, rather than going on with the answer."""
    if text[start] == HIDDEN:
        return True
    is_item = item_marker_end(text, start) > start
    written = text[start:end].rstrip(HIDDEN + " ")
    is_sentence = written[-1:] in ".!" or (not is_item and is_statement(written))
    return not is_sentence or (is_item and _REFERENCE.search(text, start, end) is not None)
