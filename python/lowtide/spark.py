"""Lowtide on Spark DataFrames. Every executor needs the package, and the models under the same paths.

Each Python worker loads a model once. Tasks keep no state and results do not depend on their batch, so a task
that Spark runs again gives the same rows.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pyarrow
import pyarrow.compute
from pyspark import TaskContext
from pyspark.sql import DataFrame, functions, types

from . import _frames, _inputs, default_model
from ._spark_types import ANALYSIS_TYPES, ESTIMATE_TYPE
from .errors import UsageError
from .model import SAMPLE_TEXT, Model, shared_model
from .options import AnalyzeOptions, HistoryOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

KEY, RESULT = "_lowtide_key", "_lowtide_result"
RESULT_FIELD = types.StructField(RESULT, types.StringType())


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _type_of(value: object) -> str:
    """For the outputs of a model with heads of its own."""
    if isinstance(value, dict):
        return f"struct<{', '.join(f'{_quoted(name)}: {_type_of(inner)}' for name, inner in value.items())}>"
    if isinstance(value, list):
        return f"array<{_type_of(value[0] if value else '')}>"
    return "string" if isinstance(value, str) else "double"


def _analysis_types(model: Model, in_conversations: bool) -> dict[str, str]:
    sample: Mapping[str, object] = model.analyze(SAMPLE_TEXT)
    names = [name for name in sample if name not in (*_frames.GIVEN, *_frames.OCCASIONAL)]
    if "mentions" in sample:
        names += [*_frames.OCCASIONAL, *(["summary"] if in_conversations else [])]
    return {name: ANALYSIS_TYPES.get(name) or _type_of(sample[name]) for name in [*names, "skipped"]}


def _check_options(job: str, model: Model, options: Mapping[str, object]) -> None:
    """Finds a wrong option or model on the driver, before any task starts."""
    if options.get("speaker") is not None:
        raise UsageError("`speaker` is not for Spark: filter by the speaker's column")
    if "by" in options:
        raise UsageError("`by` is not for Spark: group the rows that it adds")
    columns = ("person_column", "date_column", "wave_column")
    rest = {name: value for name, value in options.items() if name not in columns}
    model._request(job, {**rest, "text": SAMPLE_TEXT})


def _on_worker(model: Model) -> Model:
    """Unless the model names its threads, it takes those that Spark gives a task."""
    context = TaskContext.get()
    threads = model.settings.threads or (context.cpus() if context else 1)
    return shared_model(model.settings._replace(threads=threads))


def _column_with(role: str, roles: Mapping[str, str]) -> str | None:
    return next((name for name, found in roles.items() if found == role), None)


def _columns_to_read(frame: DataFrame, roles: Mapping[str, str]) -> list[str]:
    """Those with a role, and any other that could hold words."""
    kinds = dict(frame.dtypes)
    return [name for name, role in roles.items() if role != "other" or kinds[name] == "string"]


# Keys are written in SQL: each operation on a Column is a round trip to Java, which slows a small job.
def _as_key(name: str) -> str:
    """A name without the space around it, and "" for none."""
    return rf"coalesce(regexp_replace(string({_quoted(name)}), r'(?U)^\s+|\s+$', ''), '')"


def _person_key(name: str) -> str:
    """The same for the spellings that the library takes for one person, such as Ana, ANA and "Ana (Guest)",
    or 7 and 7.0. It may be the same for several people, whom the library then tells apart."""
    return rf"concat('=', regexp_replace(upper({name}), r'([.,]0+)? ?(\(.*)?$|[\s_]', ''))"


def _key_or_alone(has_key: str, key: str, roles: Mapping[str, str]) -> str:
    """Rows without a key are spread by their text, or they would all go to one task."""
    text = _quoted(_column_with("text", roles) or "")
    return f"if({has_key}, {key}, concat(' ', string(hash({text}))))"


def _count_partitions(setting: str | None) -> int:
    """Databricks takes `auto` for the setting. Spark's own default then stands in."""
    return int(setting) if setting and setting.isdecimal() else 200


def _grouped(frame: DataFrame, columns: Iterable[str], key: str, order: Iterable[str]) -> DataFrame:
    """Brings the rows of each key together, in order. Spark would merge partitions by their size in bytes,
    which is small beside the work, so their number is stated."""
    partitions = _count_partitions(frame.sparkSession.conf.get("spark.sql.shuffle.partitions"))
    keyed = frame.selectExpr(*columns, f"{key} AS {KEY}")
    return keyed.repartition(partitions, KEY).sortWithinPartitions(KEY, *map(_quoted, order))


def _whole_groups(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.Table]:
    """Cuts sorted batches anew, so that no key lies in two."""
    held: list[pyarrow.RecordBatch] = []
    for batch in batches:
        keys = batch.column(KEY)
        if len(keys) == 0:
            continue
        last_begins = pyarrow.compute.index(keys, keys[-1]).as_py()
        if last_begins > 0 or (held and held[-1].column(KEY)[-1] != keys[-1]):
            yield pyarrow.Table.from_batches([*held, batch.slice(0, last_begins)])
            held = []
        held.append(batch.slice(last_begins))
    if held:
        yield pyarrow.Table.from_batches(held)


def _run(
    job: str, model: Model, table: pyarrow.Table, read: list[str], options: Mapping[str, Any]
) -> pyarrow.Array:
    rows = _on_worker(model)._request(job, {**options, "rows": table.select(read).to_pylist()})
    return pyarrow.array(map(json.dumps, rows), pyarrow.string())


def analyze(
    frame: DataFrame,
    model: Model = default_model,
    *,
    order_by: str | None = None,
    prefix: str = "",
    **options: Unpack[AnalyzeOptions],
) -> DataFrame:
    """Adds `intensity`, `labels`, `symptoms`, `mentions`, `suicidal_language` and the rest to each row.

    Columns are known by their usual names, as in a file. With a conversation column, `order_by` names the
    column that orders its turns. `prefix` goes before the names of the new columns.
    """
    _check_options("analyze", model, options)
    roles = _inputs.column_roles(frame.columns, options)
    conversation = _column_with("conversation", roles)
    added = _analysis_types(model, conversation is not None)
    if taken := {(prefix + name).lower() for name in added} & {name.lower() for name in frame.columns}:
        raise UsageError(f"the DataFrame has {', '.join(sorted(taken))} already; give a `prefix`")
    if conversation and not order_by:
        raise UsageError(f"`{conversation}` ties rows into conversations; give their order with `order_by`")
    own = [_quoted(name) for name in frame.columns]
    if conversation and order_by:
        key = _as_key(conversation)
        frame = _grouped(frame, ["*"], _key_or_alone(f"{key} != ''", key, roles), [order_by])
    if len(_inputs.names_in(options, "text_column")) > 1:
        raise UsageError(
            "on Spark a row gets one result; analyze one `text_column` at a time, each with a `prefix`"
        )
    if not conversation:
        # Rows have no order here, so a speaker does not make them turns.
        options["conversation_column"] = "none"
    read = _columns_to_read(frame, roles)

    def add_results(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        tables = (
            _whole_groups(batches) if conversation else (pyarrow.Table.from_batches([b]) for b in batches)
        )
        for table in tables:
            yield from table.append_column(RESULT, _run("analyze", model, table, read, options)).to_batches()

    scored = frame.mapInArrow(add_results, types.StructType([*frame.schema, RESULT_FIELD]))
    row_type = f"struct<{', '.join(f'{_quoted(name)}: {kind}' for name, kind in added.items())}>"
    parsed = scored.withColumn(RESULT, functions.from_json(RESULT, row_type, {"mode": "FAILFAST"}))
    return parsed.selectExpr(
        *own, *(f"{RESULT}.{_quoted(name)} AS {_quoted(prefix + name)}" for name in added)
    )


def history(
    frame: DataFrame,
    model: Model = default_model,
    *,
    order_by: str | None = None,
    **options: Unpack[HistoryOptions],
) -> DataFrame:
    """A row for each person, with `total`, `interval`, `band`, `items` and the rest.

    The table needs a column for the person, such as `person` or `author`. `order_by` names a column that
    orders writings of the same date; without it, they go by their id and their text.
    """
    roles = _inputs.column_roles(frame.columns, options)
    person = _column_with("person", roles)
    if not person:
        raise UsageError("no column names the writer; call one `person`, or give `person_column`")
    if conversation := _column_with("conversation", roles):
        raise UsageError(f"on Spark a history reads each writing alone, not as a turn; drop `{conversation}`")
    _check_options("history", model, options)
    options["conversation_column"] = "none"
    read = _columns_to_read(frame, roles)
    order = [name for name in (order_by, _column_with("id", roles), _column_with("text", roles)) if name]
    # Deleted accounts are nobody, whose words the library reads only for suicidal language.
    is_somebody = f"{_as_key(person)} NOT IN ('', '[deleted]', '[removed]')"
    columns = {name: _quoted(name) for name in [*read, *order]}
    columns[person] = f"if({is_somebody}, {_quoted(person)}, NULL) AS {_quoted(person)}"
    key = _key_or_alone(is_somebody, _person_key(_as_key(person)), roles)

    def estimate(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for table in _whole_groups(batches):
            yield pyarrow.RecordBatch.from_arrays([_run("history", model, table, read, options)], [RESULT])

    estimates = _grouped(frame, columns.values(), key, order).mapInArrow(
        estimate, types.StructType([RESULT_FIELD])
    )
    return estimates.selectExpr(
        f"inline(array(from_json({RESULT}, '{ESTIMATE_TYPE}', map('mode', 'FAILFAST'))))"
    )
