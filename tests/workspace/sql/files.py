"""Finds and reads the Parquet files that a statement names."""

import re

import pyarrow as pa
import pyarrow.parquet as pq

from ..catalog.volumes import is_directory, locate, parent_of
from ..errors import SqlError
from .session import Session

Files = dict[str, bytes]  # By path.


def find(session: Session, path: str, recursive: bool) -> Files:
    """The files at a path that names a file, a directory or a glob."""
    volume, path = locate(session.metastore, path, session.caller)
    pattern = glob(path)
    named = {each for each in volume.files if pattern.fullmatch(each)}
    folders = {each for each in (volume.root, *volume.directories) if pattern.fullmatch(each)}
    if not (named or folders):
        raise missing_path(path)
    for each in volume.files:
        below = any(each.startswith(f"{folder}/") for folder in folders)
        if parent_of(each) in folders or (recursive and below):
            named.add(each)
    return {each: volume.files[each].data for each in sorted(named) if not _hidden(each)}


def pick(session: Session, directory: str, names: list[str]) -> Files:
    """The named files of a directory."""
    volume, directory = locate(session.metastore, directory, session.caller)
    if not is_directory(volume, directory):
        raise missing_path(directory)
    paths = [f"{directory}/{name}" for name in names]
    for path in paths:
        if path not in volume.files:
            raise missing_path(path)
    return {path: volume.files[path].data for path in paths if not _hidden(path)}


def read(files: Files, merge_schema: bool, with_metadata: bool) -> pa.Table:
    """Unless schemas are merged, the first file decides which columns there are."""
    tables = {path: _read_one(path, data) for path, data in files.items()}
    first = next(iter(tables.values())).column_names
    if not merge_schema:
        tables = {
            path: table.select([name for name in first if name in table.column_names])
            for path, table in tables.items()
        }
    if with_metadata:
        tables = {path: _add_metadata(path, table) for path, table in tables.items()}
    try:
        return pa.concat_tables(tables.values(), promote_options="default")
    except pa.ArrowException as error:
        raise SqlError(
            "CANNOT_MERGE_SCHEMAS", f"Failed merging schemas: {error}.", "42KD9"
        ) from None


def glob(pattern: str) -> re.Pattern:
    def convert(match: re.Match) -> str:
        piece = match.group()
        if len(piece) == 1:
            return {"*": "[^/]*", "?": "[^/]"}.get(piece, re.escape(piece))
        if piece[0] == "{":
            return f"(?:{'|'.join(glob(choice).pattern for choice in piece[1:-1].split(','))})"
        return re.escape(piece[1]) if piece[0] == "\\" else piece

    return re.compile(re.sub(r"\\.|\{[^{}]*\}|\[\^?[\w-]+\]|.", convert, pattern, flags=re.S))


def missing_path(path: str) -> SqlError:
    return SqlError("PATH_NOT_FOUND", f"Path does not exist: {path}.", "42K03")


def _hidden(path: str) -> bool:
    return path.rpartition("/")[2].startswith(("_", "."))


def _read_one(path: str, data: bytes) -> pa.Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(data), arrow_extensions_enabled=False)
        table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        message = f"Error while reading file {path}: {error}"
        raise SqlError("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", message, "KD001") from None
    for column in file.schema:
        logical = str(column.logical_type)
        if column.logical_type.type in ("TIME", "UUID") or "nanoseconds" in logical:
            message = f"Illegal Parquet type: {column.physical_type} ({logical})."
            raise SqlError("PARQUET_TYPE_ILLEGAL", message, "42846")
    if len({name.lower() for name in table.column_names}) < table.num_columns:
        raise SqlError("COLUMN_ALREADY_EXISTS", f"Found duplicate columns in {path}.", "42711")
    # Spark ignores the Arrow schema that a writer may embed, and so its dictionaries.
    plain = [
        field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field
        for field in table.schema
    ]
    return table.cast(pa.schema(plain))


def _add_metadata(path: str, table: pa.Table) -> pa.Table:
    count = table.num_rows
    fields = {
        "file_path": pa.repeat(f"dbfs:{path}", count),
        "file_name": pa.repeat(path.rpartition("/")[2], count),
        "row_index": pa.array(range(count), pa.int64()),
    }
    return table.append_column(
        "_metadata", pa.StructArray.from_arrays(fields.values(), list(fields))
    )
