"""Submitting, polling and cancelling statements."""

import re

from ..compute.statement import Statement
from ..errors import denied, invalid, not_found
from ..state import State
from ..web.messages import Request, member, members
from ..web.router import Routes
from .results import chunk_info, statement_info
from .warehouses import find_warehouse

BASE = "/api/2.0/sql/statements"

routes = Routes(BASE)


@routes.on("POST")
def submit(state: State, request: Request):
    body = request.json()
    seconds = _wait_seconds(member(body, "wait_timeout", str) or "10s")
    on_timeout = _choice(body, "on_wait_timeout", "CONTINUE", "CANCEL")
    statement = Statement(
        text=member(body, "statement", str, required=True),
        caller=request.caller,
        warehouse=find_warehouse(state, member(body, "warehouse_id", str, required=True)),
        catalog=member(body, "catalog", str),
        schema=member(body, "schema", str),
        parameters=_parameters(body),
        tags={
            member(tag, "key", str, required=True): member(tag, "value", str)
            for tag in members(body, "query_tags", dict)[:20]
        },
        disposition=_choice(body, "disposition", "INLINE", "EXTERNAL_LINKS"),
        format=_choice(body, "format", "JSON_ARRAY", "ARROW_STREAM", "CSV"),
        row_limit=_limit(body, "row_limit"),
        byte_limit=_limit(body, "byte_limit"),
    )
    if len(statement.text.encode()) > 16 * 2**20:
        raise invalid("The statement must be at most 16 MiB.")
    if statement.disposition == "INLINE" and statement.format != "JSON_ARRAY":
        raise invalid("The format field must be JSON_ARRAY when the disposition is INLINE.")
    statement.warehouse.require_use(request.caller)

    state.statements.submit(statement)
    if not seconds:  # The client must poll, however quick the statement is.
        pending = statement_info(state, request, statement)
        state.statements.advance()
        return pending
    state.statements.wait(statement, seconds)
    if on_timeout == "CANCEL":
        state.statements.cancel(statement)
    return statement_info(state, request, statement)


@routes.on("GET", "/{statement_id}")
def poll(state: State, request: Request, statement_id: str):
    return statement_info(state, request, _find(state, request, statement_id))


@routes.on("POST", "/{statement_id}/cancel")
def cancel(state: State, request: Request, statement_id: str):
    state.statements.cancel(_find(state, request, statement_id))
    return {}


@routes.on("GET", "/{statement_id}/result/chunks/{index}")
def chunk(state: State, request: Request, statement_id: str, index: str):
    statement = _find(state, request, statement_id)
    if statement.state_at(state.clock.millis()) != "SUCCEEDED":
        raise not_found(f"The statement {statement_id} has no result.")
    if not index.isdecimal() or int(index) >= len(statement.chunks):
        raise invalid(f"The chunk index {index} is out of range.")
    return chunk_info(state, request, statement, int(index))


def statement_text(state: State, request: Request) -> str | None:
    """The SQL that a request submits or asks about."""
    if not request.path.startswith(BASE):
        return None
    statement_id = request.path.removeprefix(BASE).strip("/").partition("/")[0]
    if statement := state.statements.by_id.get(statement_id):
        return statement.text
    return None if statement_id else member(request.json(), "statement", str)


def _find(state: State, request: Request, statement_id: str) -> Statement:
    statement = state.statements.by_id.get(statement_id)
    if not statement or statement.forgotten_at(state.clock.millis()):
        raise not_found(f"The statement {statement_id} was not found.")
    if statement.caller is not request.caller:
        raise denied(f"You do not have permission to access the statement {statement_id}.")
    return statement


def _wait_seconds(text: str) -> int:
    if not re.fullmatch(r"(0|[5-9]|[1-4][0-9]|50)s", text):
        raise invalid(
            "The wait_timeout field must be 0 seconds (disables wait), or between 5 seconds and "
            "50 seconds."
        )
    return int(text[:-1])


def _choice(body: dict, name: str, default: str, *others: str) -> str:
    value = member(body, name, str) or default
    if value != default and value not in others:
        raise invalid(f"Invalid value '{value}' for {name}.")
    return value


def _limit(body: dict, name: str) -> int | None:
    if ((value := member(body, name, int)) or 0) < 0:
        raise invalid(f"The {name} field must not be negative.")
    return value


def _parameters(body: dict) -> dict[str, tuple[str | None, str]]:
    parameters = {}
    for each in members(body, "parameters", dict):
        name = member(each, "name", str, required=True)
        if name in parameters:
            raise invalid(f"The parameter {name} is given twice.")
        parameters[name] = (member(each, "value", str), member(each, "type", str) or "STRING")
    size = sum(len((value or "").encode()) for value, _ in parameters.values())
    if len(parameters) > 255 or size > 2**20:
        raise invalid("A statement takes at most 255 parameters, of 1 MB in all.")
    return parameters
