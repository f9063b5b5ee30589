"""Reads tokens for the strict rules. Whatever a rule does not expect is a syntax error."""

from collections.abc import Callable

from ..errors import SqlError, syntax_error
from .lexer import Kind, Token


class Cursor:
    def __init__(self, tokens: list[Token]):
        self.tokens = tokens
        self.position = 0

    def peek(self) -> Token | None:
        return self.tokens[self.position] if self.position < len(self.tokens) else None

    def error(self) -> SqlError:
        token = self.peek()
        if token and token.kind is Kind.MARKER:
            return syntax_error(":", "parameter markers are not allowed here")
        return syntax_error(token and token.value)

    def at(self, phrase: str) -> bool:
        words = phrase.split()
        ahead = self.tokens[self.position : self.position + len(words)]
        return [token.keyword for token in ahead] == words

    def accept(self, *phrases: str) -> str | None:
        """Consumes and returns the first of the phrases that comes next."""
        for phrase in phrases:
            if self.at(phrase):
                self.position += len(phrase.split())
                return phrase
        return None

    def expect(self, *phrases: str) -> str:
        if phrase := self.accept(*phrases):
            return phrase
        raise self.error()

    def end(self) -> None:
        if self.peek():
            raise self.error()

    def take(self, *kinds: Kind) -> str:
        token = self.peek()
        if not token or token.kind not in kinds:
            raise self.error()
        self.position += 1
        return token.value

    def string(self) -> str:
        return self.take(Kind.STRING)

    def integer(self) -> int:
        if not (digits := self.take(Kind.NUMBER)).isdecimal():
            raise syntax_error(digits)
        return int(digits)

    def identifier(self) -> str:
        return self.take(Kind.WORD, Kind.QUOTED)

    def name(self) -> list[str]:
        return self.separated(self.identifier, ".")

    def separated[T](self, item: Callable[[], T], separator: str = ",") -> list[T]:
        items = [item()]
        while self.accept(separator):
            items.append(item())
        return items

    def parenthesized[T](self, item: Callable[[], T]) -> list[T]:
        self.expect("(")
        items = self.separated(item)
        self.expect(")")
        return items

    def enclosed(self) -> list[Token]:
        """All the tokens between a parenthesis and its partner."""
        self.expect("(")
        start, depth = self.position, 1
        while depth:
            if not (token := self.peek()):
                raise self.error()
            depth += {"(": 1, ")": -1}.get(token.keyword, 0)
            self.position += 1
        return self.tokens[start : self.position - 1]

    def property_key(self) -> str:
        token = self.peek()
        return self.string() if token and token.kind is Kind.STRING else ".".join(self.name())

    def properties(self) -> dict[str, str]:
        def pair() -> tuple[str, str]:
            key = self.property_key()
            self.accept("=")
            flag = self.accept("TRUE", "FALSE")
            return key, flag.lower() if flag else self.take(Kind.STRING, Kind.NUMBER)

        return _unique(self.parenthesized(pair))

    def string_pairs(self) -> dict[str, str]:
        def pair() -> tuple[str, str]:
            key = self.string()
            self.expect("=")
            return key, self.string()

        return _unique(self.parenthesized(pair))


def _unique(pairs: list[tuple[str, str]]) -> dict[str, str]:
    if len(dict(pairs)) < len(pairs):
        raise SqlError("DUPLICATE_KEY", "Found duplicate keys.", "23505")
    return dict(pairs)
