"""Python's values as the JSON of a request."""

import datetime
import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from . import _library

# Between calls of this many rows, Python sees Ctrl-C.
ROWS_PER_CALL = 2048

T = TypeVar("T")


def is_pandas(value: object, kind: str) -> bool:
    """Without importing pandas, which someone who has such a value has done."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def is_missing(value: object) -> bool:
    if value is None or isinstance(value, float):
        return value is None or math.isnan(value)
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def plain(value: Any) -> object:
    """Stands in for a value that `json` does not know."""
    if is_missing(value):
        return None
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes):
        raise TypeError("Lowtide reads str, not bytes; decode them first")
    for method in ("tolist", "as_py"):  # NumPy, Arrow
        if hasattr(value, method):
            return getattr(value, method)()
    return str(value)


def encode(request: Mapping[str, object]) -> bytes:
    return json.dumps(request, default=plain, separators=(",", ":")).encode()


def as_text(value: Any) -> str | None:
    value = value.as_py() if hasattr(value, "as_py") else value
    if isinstance(value, str):
        return value
    if is_missing(value):
        return None
    raise TypeError(f"a text must be a str or missing, not {type(value).__name__}")


def slices(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while part := list(islice(rest, ROWS_PER_CALL)):
        yield part


def iterate(source: Any) -> Iterator[Any]:
    """Refuses what would iterate over something other than its rows."""
    if isinstance(source, bytes | Mapping) or hasattr(source, "columns") or not isinstance(source, Iterable):
        raise TypeError(f"cannot take rows from a {type(source).__name__}; give a list or a pandas column")
    return iter(source)


def column_roles(names: Sequence[str], options: Mapping[str, Any]) -> dict[str, str]:
    """The columns that the library reads, each with what it takes it for."""
    chosen: dict[str, str] = {}
    for role in ("person", "date"):
        if wanted := options.get(f"{role}_column"):
            chosen |= {name: role for name in names if name.strip().lower() == wanted.strip().lower()}
    rest = [name for name in names if name not in chosen]
    encoded = _library.strings([_library.encode_text(name) for name in rest])
    text_column = _library.encode_name(options.get("text_column"))
    rows = _library.call_for_rows("describe_columns", encoded, len(rest), text_column)
    usual = {name: row["role"] for name, row in zip(rest, rows, strict=True) if row["role"]}
    return {name: role for name, role in usual.items() if role not in chosen.values()} | chosen


def table_rows(frame: Any, options: Mapping[str, Any]) -> tuple[Iterator[dict[str, Any]], bool]:
    """The rows of a DataFrame, and whether they are independent of each other."""
    names = [str(name) for name in frame.columns]
    roles = column_roles(names, options)
    columns = [column_values(frame.iloc[:, names.index(name)]) for name in roles]
    rows = (dict(zip(roles, values, strict=True)) for values in zip(*columns, strict=True))
    return rows, "conversation" not in roles.values()


def column_values(column: Any) -> list[Any]:
    """pandas makes floats of whole numbers beside a gap, and person 7 would become "7.0"."""
    values: list[Any] = column.tolist()
    if column.dtype.kind != "f":
        return values
    return [int(v) if isinstance(v, float) and v.is_integer() and abs(v) <= 2**53 else v for v in values]


def requests(source: Any, options: Mapping[str, Any], *, whole: bool) -> Iterator[dict[str, Any]]:
    """The input of one request, or of several where its rows are independent and need not be `whole`."""
    if isinstance(source, str):
        yield {"text": source}
        return
    items: Iterator[Any]
    if is_pandas(source, "DataFrame"):
        kind, (items, independent) = "rows", table_rows(source, options)
    else:
        items = iterate(source)
        head = list(islice(items, 1))
        items = chain(head, items)
        independent = not (head and isinstance(head[0], Mapping))
        if independent:
            kind, items = "texts", map(as_text, items)
        else:
            kind = "messages" if "role" in head[0] and "conversation" not in head[0] else "rows"
    for part in slices(items) if independent and not whole else [list(items)]:
        yield {kind: part}
