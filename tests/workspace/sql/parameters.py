"""Named parameters and the IDENTIFIER clause, both resolved on tokens."""

from ..catalog.types import STRING
from ..errors import SqlError
from .columns import parse_type
from .cursor import Cursor
from .lexer import Kind, Token, tokenize

Parameters = dict[str, tuple[str | None, str]]  # By name: the value and its type.


def expand_identifiers(tokens: list[Token], parameters: Parameters) -> list[Token]:
    expanded: list[Token] = []
    for token in tokens:
        expanded.append(token)
        if token.keyword != ")" or [each.keyword for each in expanded[-4:-2]] != [
            "IDENTIFIER",
            "(",
        ]:
            continue
        argument = expanded[-2]
        if argument.kind in (Kind.MARKER, Kind.STRING):
            text = (
                _lookup(argument, parameters)[0] if argument.kind is Kind.MARKER else argument.value
            )
            cursor = Cursor(tokenize(text or ""))
            cursor.name()
            cursor.end()
            expanded[-4:] = cursor.tokens
    return expanded


def bind(tokens: list[Token], parameters: Parameters) -> list[Token]:
    """Puts a typed literal in each marker's place. Values are never read as SQL."""
    bound = []
    for token in tokens:
        if token.kind is not Kind.MARKER:
            bound.append(token)
            continue
        value, type_text = _lookup(token, parameters)
        cursor = Cursor(tokenize(type_text))
        kind = parse_type(cursor)
        cursor.end()
        if kind.children:
            message = f"Parameter {token.value} must have a scalar type."
            raise SqlError("INVALID_PARAMETER_MARKER_VALUE.INVALID_DATA_TYPE", message, "22023")
        literal = Token(Kind.WORD, "NULL") if value is None else Token(Kind.STRING, value)
        if kind == STRING and value is not None:
            bound.append(literal)
        else:
            bound += [*tokenize("CAST("), literal, *tokenize(f"AS {kind.text})")]
    return bound


def _lookup(marker: Token, parameters: Parameters) -> tuple[str | None, str]:
    if marker.value not in parameters:
        message = f"Found the unbound parameter: {marker.value}."
        raise SqlError("UNBOUND_SQL_PARAMETER", message, "42P02")
    return parameters[marker.value]
