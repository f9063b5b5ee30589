"""Values as the JSON_ARRAY format shows them: text, or null."""

import base64
import json
import math
import struct
from decimal import Decimal

import pyarrow as pa

from ..catalog.types import Column, DataType


def render_rows(table: pa.Table, columns: list[Column]) -> list[list[str | None]]:
    rendered = [
        [_cell(value, column.type) for value in values.to_pylist()]
        for column, values in zip(columns, table.columns, strict=True)
    ]
    return [list(row) for row in zip(*rendered, strict=True)]


def _cell(value, kind: DataType) -> str | None:
    rendered = _render(value, kind)
    if isinstance(rendered, list | dict):
        return json.dumps(rendered, ensure_ascii=False, separators=(",", ":"))
    return rendered


def _render(value, kind: DataType):
    if value is None:
        return None
    match kind.name:
        case "BOOLEAN":
            return "true" if value else "false"
        case "FLOAT" | "DOUBLE":
            return _java_number(value, single=kind.name == "FLOAT")
        case "DECIMAL":
            return format(Decimal(value), "f")
        case "BINARY":
            return base64.b64encode(value).decode()
        case "TIMESTAMP" | "TIMESTAMP_NTZ":
            return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        case "ARRAY":
            return [_render(item, kind.children[0][1]) for item in value]
        case "MAP":
            (_, keys), (_, values) = kind.children
            return {_cell(key, keys): _render(item, values) for key, item in value}
        case "STRUCT":
            return {name: _render(value[name], child) for name, child in kind.children}
    return str(value)


def _java_number(value: float, single: bool) -> str:
    if not math.isfinite(value):
        return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[repr(value)]
    number = Decimal(_shortest_single(value) if single else repr(value)).normalize()
    plain = value == 0 or 1e-3 <= abs(value) < 1e7
    digits = format(number if plain else number.scaleb(-number.adjusted()), "f")
    return digits + ("" if "." in digits else ".0") + ("" if plain else f"E{number.adjusted()}")


def _shortest_single(value: float) -> str:
    """The fewest digits that give the same 32-bit float."""
    candidates = (f"{value:.{digits}g}" for digits in range(1, 10))
    return next(
        text for text in candidates if struct.pack("f", float(text)) == struct.pack("f", value)
    )
