"""A statement's status, manifest and chunks, and the storage that external links point at."""

import json
import secrets
from dataclasses import dataclass

from ..clock import to_iso
from ..compute.chunks import Chunk
from ..compute.statement import Statement
from ..state import State
from ..web.messages import Request, Response
from ..web.router import Routes

routes = Routes("/cloud-storage/results")


@dataclass(frozen=True)
class Link:
    data: bytes
    expires_at: int
    signature: str
    headers: dict[str, str]


def statement_info(state: State, request: Request, statement: Statement) -> dict:
    status = {"state": statement.state_at(state.clock.millis())}
    info = {"statement_id": statement.id, "status": status}
    if status["state"] == "FAILED":
        status["error"] = {"error_code": statement.error_code, "message": statement.error}
        status["sql_state"] = statement.sql_state
    elif status["state"] == "SUCCEEDED":
        info["manifest"] = _manifest(statement)
        info["result"] = chunk_info(state, request, statement, 0) if statement.chunks else {}
    return info


def chunk_info(state: State, request: Request, statement: Statement, index: int) -> dict:
    chunk = statement.chunks[index]
    info = _extent(statement, chunk)
    if index + 1 < len(statement.chunks):
        following = f"/api/2.0/sql/statements/{statement.id}/result/chunks/{index + 1}"
        info["next_chunk_index"] = index + 1
        info["next_chunk_internal_link"] = (
            f"{following}?row_offset={chunk.row_offset + chunk.row_count}"
        )
    if statement.disposition == "INLINE":
        return info | {"data_array": json.loads(chunk.data)}
    name, settings = secrets.token_hex(16), state.settings
    headers = {"x-result-key": secrets.token_hex(8)} if settings.link_headers else {}
    expires_at = state.clock.millis() + settings.link_seconds * 1000
    link = state.links[name] = Link(chunk.data, expires_at, secrets.token_hex(16), headers)
    info["external_link"] = f"{request.origin}/cloud-storage/results/{name}?sig={link.signature}"
    info["expiration"] = to_iso(expires_at)
    info["http_headers"] = headers or None
    return {"external_links": [info]}


@routes.on("GET", "/{name}", public=True)
def download(state: State, request: Request, name: str):
    link = state.links.get(name)
    if "Authorization" in request.headers:
        return _refuse(400, "InvalidArgument", "Only one auth mechanism allowed")
    if not link:
        return _refuse(404, "NoSuchKey", "The specified key does not exist.")
    headers_sent = all(request.headers[key] == value for key, value in link.headers.items())
    if request.text("sig") != link.signature or not headers_sent:
        return _refuse(403, "SignatureDoesNotMatch", "The request signature does not match.")
    if state.clock.millis() >= link.expires_at:
        return _refuse(403, "AccessDenied", "Request has expired")
    return Response(200, link.data, {"Content-Type": "application/octet-stream"})


def _manifest(statement: Statement) -> dict:
    columns = [
        {
            "name": column.name,
            "position": position,
            "type_name": column.type.name,
            "type_text": column.type.text.upper(),
            "type_precision": column.type.precision,
            "type_scale": column.type.scale,
        }
        for position, column in enumerate(statement.result.columns)
    ]
    chunks, linked = statement.chunks, statement.disposition != "INLINE"
    return {
        "format": statement.format,
        "schema": {"column_count": len(columns), "columns": columns},
        "total_chunk_count": len(chunks),
        "total_row_count": sum(chunk.row_count for chunk in chunks),
        "total_byte_count": sum(len(chunk.data) for chunk in chunks) if linked else None,
        "truncated": statement.truncated,
        "chunks": [_extent(statement, chunk) for chunk in chunks],
    }


def _extent(statement: Statement, chunk: Chunk) -> dict:
    return {
        "chunk_index": chunk.index,
        "row_offset": chunk.row_offset,
        "row_count": chunk.row_count,
        "byte_count": None if statement.disposition == "INLINE" else len(chunk.data),
    }


def _refuse(status: int, code: str, message: str) -> Response:
    body = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    return Response(status, body.encode(), {"Content-Type": "application/xml"})
