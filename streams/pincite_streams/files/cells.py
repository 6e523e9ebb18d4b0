"""What a table's cell holds: a list, a date or text, as people and their tools write them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from datetime import date, datetime

from pincite_schemas import InvalidEventError
from pincite_schemas.lenient import read_timestamp, whole_number
from pincite_streams.files.rows import (
    ANSWER_COLUMNS,
    ID_COLUMNS,
    ID_LIST_COLUMNS,
    JOINED_COLUMNS,
    SOURCE_COLUMNS,
)

_PROSE_COLUMNS = {*ANSWER_COLUMNS, "question", "user_input", "input"}
_JSON_COLUMNS = {"labels", "attributions", "passthrough"}
_NO_VALUE = {"nan", "nat", "none", "null", "n/a", "#n/a", "<na>"}
_UNDECODED = re.compile("[\ud800-\udfff]")
# "[1] The fee" and "[Page 2]" open a text. A quote, an object or a call opens a list.
_OPENS_LIST = re.compile(r"""\s*\[\s*(?:['"‘“{]|\]\s*\Z|[\w.]+\()""")
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
# NumPy writes no commas, and Python would join the strings into one. A string left open is passed over.
_STRING_AND_GAP = re.compile(rf"""({_STRING}|\}})(\s++(?=['"{{]))?|['"].*""")
# One empty cell makes pandas write a whole column of ids as fractions.
_ID_AS_FRACTION = re.compile(r"(\d+)\.00?")
_LONGEST_DATE = 60
_LONGEST_EXCEL_CELL = 32_767


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def read_cell(field: str, cell: object) -> object:
    """The value that JSON would hold for this field, or `InvalidEventError`."""
    if not isinstance(cell, str):
        return _typed(field, cell)
    if not cell.isascii() and _UNDECODED.search(cell):
        raise InvalidEventError("invalid_unicode", "is not valid UTF-8; save the file as CSV UTF-8", field)
    if field in _PROSE_COLUMNS:
        return cell
    text = cell.strip()
    if text.casefold() in _NO_VALUE:
        return None
    if field in SOURCE_COLUMNS:
        return _sources(field, cell)
    if field in _JSON_COLUMNS or (field in ID_LIST_COLUMNS and text.startswith("[")):
        return _literal(field, text)
    if field in ID_COLUMNS and (number := _ID_AS_FRACTION.fullmatch(text)):
        return number[1]
    return _moment(field, text) if field == "created_at" else text


def _typed(field: str, cell: object) -> object:
    """A spreadsheet stores an answer such as 42 as a number."""
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, int | float) and field != "created_at":
        return read_cell(field, str(whole_number(cell)))
    return cell


def _sources(field: str, cell: str) -> object:
    if _OPENS_LIST.match(cell):
        return _literal(field, cell.strip())
    if field in JOINED_COLUMNS:
        return cell
    if "|" in cell:
        message = "holds a |, which may part sources or belong to one; write the cell as a JSON list"
        raise InvalidEventError("invalid_field", message, field)
    return [cell]


def _literal(field: str, text: str) -> object:
    """JSON, or a list as Python or NumPy prints it. Nothing is run."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    with_commas = _STRING_AND_GAP.sub(lambda found: f"{found[1]}," if found[2] else found[0], text)
    unparsable = suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
    with unparsable, warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(with_commas)
    cause = "is neither JSON nor a Python list of plain values"
    if text.count("[") > text.count("]") or len(text) == _LONGEST_EXCEL_CELL:
        cause = (
            f"is a list that is cut short; a cell in Excel holds at most {_LONGEST_EXCEL_CELL:,} characters"
        )
    raise InvalidEventError("invalid_field", cause, field)


def _moment(field: str, text: str) -> object:
    """Any spelling that has one reading. Others are left for the codec to refuse."""
    if isinstance(read_timestamp(text), datetime) or len(text) > _LONGEST_DATE:
        return text
    from dateutil.parser import parse

    try:
        with warnings.catch_warnings(action="error"):  # It only warns of a zone that it does not know.
            # Two defaults show up a missing part of the date.
            month_first = parse(text, default=datetime(2001, 1, 1))
            day_first = parse(text, default=datetime(2005, 3, 3), dayfirst=not text[:4].isdigit())
    except (ValueError, OverflowError, Warning):
        return text
    if month_first != day_first:
        message = f"{text!r} can be read as more than one date; write it as 2026-03-04 10:00"
        raise InvalidEventError("invalid_field", message, field)
    return month_first.isoformat()
