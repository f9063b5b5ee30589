"""Iceberg's own forms of replies, errors and pages, which differ from Databricks'."""

import base64
import contextlib
import json
from collections.abc import Iterator

from pyiceberg.exceptions import CommitFailedException, ResolveError, ValidationError

from ..errors import ApiError
from ..settings import Settings
from ..web.messages import Request, Response

# For refusals that the rest of the workspace raises, by their code or else their status.
_TYPES = {
    "CATALOG_DOES_NOT_EXIST": "NoSuchWarehouseException",
    "SCHEMA_DOES_NOT_EXIST": "NoSuchNamespaceException",
    "TABLE_DOES_NOT_EXIST": "NoSuchTableException",
    401: "NotAuthorizedException",
    403: "ForbiddenException",
    409: "AlreadyExistsException",
}
_TOKEN_PREFIX = "p+/="  # A client has to percent-encode it.


def reply(body: dict, status: int = 200) -> Response:
    """Keeps empty arrays, which Iceberg's clients require."""
    return Response(status, json.dumps(body).encode(), {"Content-Type": "application/json"})


def error_reply(error: ApiError) -> Response:
    kind = error.code
    if not kind.endswith("Exception"):
        kind = _TYPES.get(kind) or _TYPES.get(error.status, "BadRequestException")
    body = {"message": str(error), "type": kind, "code": error.status}
    return reply({"error": body}, error.status)


def bad_request(message: str) -> ApiError:
    return ApiError(400, "BadRequestException", message)


def unsupported(what: str) -> ApiError:
    message = f"The test workspace does not simulate {what}."
    return ApiError(406, "UnsupportedOperationException", message)


@contextlib.contextmanager
def refusals() -> Iterator[None]:
    """Turns PyIceberg's objections to a client's input into a catalog's answers."""
    try:
        yield
    except CommitFailedException as error:
        raise ApiError(409, "CommitFailedException", str(error)) from None
    except (ValueError, ValidationError, ResolveError, NotImplementedError) as error:
        raise bad_request(str(error)) from None


def page(settings: Settings, request: Request, field: str, items: list) -> dict:
    """Only a client that sends pageToken, empty at first, gets pages."""
    if (token := request.text("pageToken")) is None:
        return {field: items}
    step = 0  # Twice the offset, plus one once that offset's empty page has been sent.
    if token:
        with refusals():
            step = int(base64.b64decode(token.removeprefix(_TOKEN_PREFIX), validate=True))
    start, paused = divmod(step, 2)
    if settings.empty_pages and start and not paused:
        return {field: [], "next-page-token": _token(step + 1)}
    end = start + min(request.number("pageSize") or 1000, settings.page_size or 1000)
    more = _token(2 * end) if end < len(items) else None
    return {field: items[start:end], "next-page-token": more}


def _token(step: int) -> str:
    return _TOKEN_PREFIX + base64.b64encode(str(step).encode()).decode()
