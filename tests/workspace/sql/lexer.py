"""Databricks' rules for literals, identifiers and comments.

sqlglot's own tokenizer differs from them in the very places where quoting bugs hide.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from ..errors import SqlError, syntax_error


class Kind(Enum):
    WORD = auto()
    QUOTED = auto()
    STRING = auto()
    NUMBER = auto()
    SYMBOL = auto()
    MARKER = auto()


@dataclass(frozen=True)
class Token:
    kind: Kind
    value: str  # Decoded: no quotes or escapes remain.

    @property
    def keyword(self) -> str | None:
        """What a grammar rule compares with. Quoted text is never a keyword."""
        return self.value.upper() if self.kind in (Kind.WORD, Kind.SYMBOL) else None


_VARIABLE = re.compile(r"\$\{\S+?\}")
_TOKEN = re.compile(
    r"""(?P<space>\s+|--(?:\\\n|[^\r\n])*)
    | (?P<comment>/\*)
    | (?P<raw>[rR](?:'[^']*'|"[^"]*"))
    | (?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
    | (?P<quoted>`(?:[^`]|``)*+`)
    | (?P<NUMBER>[xX]'[0-9a-fA-F]*'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?i:BD|[LSYDF])?(?!\w))
    | (?P<WORD>\w+)
    | (?P<marker>(?<![\w`)\]]):[A-Za-z_]\w*)
    | (?P<SYMBOL><=>|<>|<=|>=|!=|==|=>|->|::|\|\||[-+*/%=<>()\[\],.;:&|^~!])""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ESCAPE = re.compile(
    r"\\(u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|[01][0-7]{2}|.)", re.S
)
_CONTROLS = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a"}
_CONTROLS |= {"%": "\\%", "_": "\\_"}


def tokenize(text: str) -> list[Token]:
    # Variables go before anything is parsed, inside quotes too. None is defined here.
    text = _VARIABLE.sub("", text)
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        if not (match := _TOKEN.match(text, position)):
            raise syntax_error(text[position])
        group, source, position = match.lastgroup, match.group(), match.end()
        if group == "comment":
            position = _end_of_comment(text, position)
        elif group in ("raw", "string"):
            value = source[2:-1] if group == "raw" else _unescape(source[1:-1])
            if tokens and tokens[-1].kind is Kind.STRING:  # So 'a''b' is ab.
                value = tokens.pop().value + value
            tokens.append(Token(Kind.STRING, value))
        elif group == "quoted":
            tokens.append(Token(Kind.QUOTED, source[1:-1].replace("``", "`")))
        elif group == "marker":
            tokens.append(Token(Kind.MARKER, source[1:]))
        elif group != "space":
            tokens.append(Token(Kind[group], source))
    return tokens


def _end_of_comment(text: str, position: int) -> int:
    depth = 1
    for match in re.compile(r"/\*|\*/").finditer(text, position):
        depth += 1 if match.group() == "/*" else -1
        if depth == 0:
            return match.end()
    raise SqlError("UNCLOSED_BRACKETED_COMMENT", "Found an unclosed bracketed comment.", "42601")


def _unescape(body: str) -> str:
    def decode(match: re.Match) -> str:
        code = match.group(1)
        if len(code) == 1:
            return _CONTROLS.get(code, code)
        return chr(int(code[1:], 16) if code[0] in "uU" else int(code, 8))

    # The round trip joins escaped surrogate pairs.
    return _ESCAPE.sub(decode, body).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
