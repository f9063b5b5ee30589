"""Cuts a result into the chunks that a client fetches."""

import csv
import io
import json
from dataclasses import dataclass

import pyarrow as pa

from ..settings import Settings
from .statement import Statement
from .values import render_rows


@dataclass(frozen=True)
class Chunk:
    index: int
    row_offset: int
    row_count: int
    data: bytes  # In the statement's format.


def split(statement: Statement, settings: Settings) -> tuple[list[Chunk], bool]:
    """The chunks, and whether a limit cut rows off."""
    whole = statement.result.table
    table = whole.slice(0, statement.row_limit or None)
    if statement.byte_limit:
        table = table.slice(0, _rows_within(statement, table))
    chunks = []
    for index, offset in enumerate(range(0, table.num_rows, settings.chunk_rows)):
        part = table.slice(offset, settings.chunk_rows)
        chunks.append(Chunk(index, offset, part.num_rows, _encode(statement, part, index == 0)))
    return chunks, table.num_rows < whole.num_rows


def _rows_within(statement: Statement, table: pa.Table) -> int:
    size = 0
    for count, row in enumerate(render_rows(table, statement.result.columns)):
        size += len(json.dumps(row))
        if size > statement.byte_limit:
            return count
    return table.num_rows


def _encode(statement: Statement, part: pa.Table, first: bool) -> bytes:
    if statement.format == "ARROW_STREAM":
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, part.schema) as writer:
            writer.write_table(part)
        return sink.getvalue().to_pybytes()
    rows = render_rows(part, statement.result.columns)
    if statement.format == "JSON_ARRAY":
        return json.dumps(rows, ensure_ascii=False, separators=(",", ":")).encode()
    text = io.StringIO()
    lines = [["null" if value is None else value for value in row] for row in rows]
    csv.writer(text, lineterminator="\n").writerows([part.column_names] * first + lines)
    return text.getvalue().encode()
