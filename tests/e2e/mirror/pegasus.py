"""Validates JSON against DataHub's published models, which are written in Pegasus (PDL)."""

import json
import re
from pathlib import Path

_TOKEN = re.compile(r'\s+|//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\])*"|`[^`]*`|[\w.\-]+|\S)', re.DOTALL)
_PLAIN = {"string": str, "int": int, "long": int, "boolean": bool, "double": float, "float": float}
_CLOSING = {"{": "}", "[": "]"}


class Models:
    """Reads the files below each `pegasus` folder as it needs them. Unknown fields are refused."""

    def __init__(self, root: Path):
        self._paths = {
            ".".join(path.with_suffix("").parts[path.parts.index("pegasus") + 1 :]): path
            for path in root.rglob("main/pegasus/**/*.pdl")
        }
        self._types: dict[str, tuple] = {}

    def aspect(self, name: str) -> str:
        """The record that is annotated as that aspect."""
        annotation = re.compile(rf'@Aspect\s*=\s*{{\s*"name"\s*:\s*"{name}"')
        [found] = (
            full for full, path in self._paths.items() if annotation.search(path.read_text())
        )
        return found

    def check(self, kind, value, where="") -> None:
        match self._resolved(kind):
            case str(plain):
                assert type(value) is _PLAIN[plain], where
            case ("enum", symbols):
                assert value in symbols, where
            case ("array", item):
                assert isinstance(value, list), where
                for each in value:
                    self.check(item, each, where)
            case ("map", item):
                for key, each in value.items():
                    self.check(item, each, f"{where}.{key}")
            case ("union", members):
                [(member, each)] = value.items()
                assert member in members, where
                self.check(member, each, where)
            case record:
                fields = self._fields(record)
                assert value.keys() <= fields.keys(), (where, value.keys() - fields.keys())
                for name, (field, is_required) in fields.items():
                    assert name in value or not is_required, f"{where}.{name}"
                    if name in value:
                        self.check(field, value[name], f"{where}.{name}")

    def _resolved(self, kind):
        while isinstance(kind, str) and kind not in _PLAIN:
            if kind not in self._types:
                _Parser(self._paths[kind].read_text(), self._types)
            kind = self._types[kind]
        return kind

    def _fields(self, record) -> dict:
        _, included, fields = self._resolved(record)
        return {k: v for each in included for k, v in self._fields(each).items()} | fields


class _Parser:
    def __init__(self, text: str, types: dict):
        self._tokens = [each for each in _TOKEN.findall(text) if each and each != ","][::-1]
        self._types, self._imports, self._namespace = types, {}, ""
        while (word := self._tokens[-1]) in ("namespace", "package", "import"):
            _, name = self._take(), self._take()
            if word == "namespace":
                self._namespace = name
            elif word == "import":
                self._imports[name.rpartition(".")[2]] = name
        self._type()

    def _take(self) -> str:
        return self._tokens.pop().strip("`")

    def _accept(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._take())

    def _until(self, closing: str, item) -> list:
        items = []
        while self._skip_annotations() or not self._accept(closing):
            items.append(item())
        return items

    def _skip_value(self) -> None:
        if closing := _CLOSING.get(self._take()):
            self._until(closing, self._skip_value)

    def _skip_annotations(self) -> None:
        while self._accept("@"):
            while self._take().endswith("."):  # A quoted part of the name follows.
                pass
            if self._accept("="):
                self._skip_value()

    def _type(self):
        self._skip_annotations()
        word = self._take()
        if word in ("array", "map", "union"):
            self._take()
            members = self._until("]", self._member)
            return (word, members if word == "union" else members[-1])
        if word not in ("record", "enum", "typeref"):
            is_whole = word in _PLAIN or "." in word
            return word if is_whole else self._imports.get(word, f"{self._namespace}.{word}")
        name = f"{self._namespace}.{self._take()}"
        self._types[name] = self._declaration(word)
        return name

    def _member(self):
        """A union's member may have an alias."""
        member = self._type()
        return self._type() if self._accept(":") else member

    def _declaration(self, word: str):
        if word == "typeref":
            self._take()
            return self._type()
        self._accept("includes")
        included = self._until("{", self._type)
        if word == "enum":
            return (word, self._until("}", self._take))
        return (word, included, dict(self._until("}", self._field)))

    def _field(self):
        name, _ = self._take(), self._take()
        is_optional, kind = self._accept("optional"), self._type()
        if has_default := self._accept("="):
            self._skip_value()
        return name, (kind, not (is_optional or has_default))


def check_proposals(root: Path, text: str) -> None:
    models = Models(root)
    registry = next(root.rglob("main/resources/entity-registry.yml")).read_text()
    for proposal in json.loads(text):
        name, aspect = proposal["aspectName"], proposal.pop("aspect")["json"]
        models.check("com.linkedin.mxe.MetadataChangeProposal", proposal)
        models.check(models.aspect(name), aspect, name)
        assert f"name: {proposal['entityType']}\n" in registry
