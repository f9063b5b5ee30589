"""The fields of definitions, as the program names them when it refuses a wrong value."""

import json
import re

from tests.support.weir import ROOT

ODD = "?" * 12  # Too unlike any name for the program to suggest one, so it lists them.
STORE = {"name": "probe", "destination": {"objectStore": {"prefixKey": "probe"}}}
TABLE = {
    "useDatabricks": True,
    "credentialsSecret": "s",
    "dbName": "a",
    "schema": "b",
    "table": "c",
}
DATABRICKS = {"name": "probe", "destination": {"database": TABLE}}
TAP = {"name": "probe", "targetPipeline": "probe", "command": ["true"]}
# What a block needs before the program looks at its other fields.
NEEDED = {
    "unityCatalog": {"enabled": False},
    "sink": {"secret": "s"},
    "fields": [{"name": "a", "type": "int"}],
    "transformedFields": [{"name": "a", "type": "int"}],
    "rules": [{"check": "true"}],
}


def refusal(weir, *args, **options):
    """The error and its fix, or nothing if the command succeeds."""
    result = weir.run(*args, "--json", **options)
    document = json.loads(result.stdout) if result.returncode else {}
    return f"{document.get('error', '')}\n{document.get('fix', '')}".strip()


def listed(pattern, message):
    """The items of the list, such as `a, b or c`, that the pattern's group finds."""
    found = re.search(pattern, message, re.MULTILINE)
    return re.split(", | or | and ", found[1]) if found else []


def choices(message):
    return listed(r" is not one of (.*?)(?:\. |$)", message)


def documented(page):
    """The names in the first column of the page's tables."""
    cells = re.findall(r"^\| (.*?) \|", (ROOT / "docs" / page).read_text(), re.MULTILINE)
    return re.findall(r"`([a-z]\w*)", " ".join(cells))


def with_value(document, path, value):
    if not path:
        return value
    key, *rest = path
    if key == 0:
        return [with_value(document[0] if document else {}, rest, value)]
    return document | {key: with_value(document.get(key, NEEDED.get(key, {})), rest, value)}


def field_facts(label, refuses, document, path=(), more=()):
    """Walks the fields below `path`. `refuses(document)` gives the program's objection.

    The program cuts a long list of fields short, so the names in `more` are tried too.
    """
    place = label + "".join("[]" if key == 0 else f".{key}" for key in path)
    message = refuses(with_value(document, path, {ODD: 1}))
    expected = re.search(r"expected (.*), but found an object", message)
    if "unknown field" in message and ODD not in message:
        return
    yield place
    if names := listed(r"^The fields here are (.*)\.$", message):
        for name in sorted({*names, *more}):
            yield from field_facts(label, refuses, document, (*path, name))
    elif expected:
        if expected[1] == "a list":
            yield from field_facts(label, refuses, document, (*path, 0))
        elif expected[1] == "text":
            values = choices(refuses(with_value(document, path, ODD)))
            yield from (f"{place} may be {value}" for value in values)


def definition_facts(weir):
    def refuser(*command):
        return lambda document: refusal(weir, *command, "-", stdin=json.dumps(document))

    pipeline, tap = refuser("pipeline", "apply"), refuser("tap", "apply")
    for label, refuses, document, path, page in [
        ("pipeline", pipeline, STORE, (), "pipelines.md"),
        ("pipeline", pipeline, DATABRICKS, ("destination", "database"), "databricks.md"),
        ("tap", tap, TAP, (), "taps.md"),
    ]:
        yield from field_facts(label, refuses, document, path, documented(page))
    # There is no such secret, so nothing is called.
    yield from field_facts(
        "mirror", refuser("sync", "absent", "--config"), {}, more=documented("mirror.md")
    )
