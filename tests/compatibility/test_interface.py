"""Nothing that a release offered is removed or changes type."""

from pathlib import Path

import pytest

from tests.compatibility.commands import page_facts
from tests.compatibility.fields import field_facts
from tests.compatibility.interface import broken, input_facts, interface, shape_facts
from tests.compatibility.settings import documented_variables, is_read

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
# Any value of these is taken, so no refusal shows that they are read. tests/e2e tries both.
NEVER_REFUSED = {"WEIR_UNITY_CATALOG_SYNC", "WEIR_UNITY_CATALOG_DEFAULT"}


def recorded(name):
    return (Path(__file__).parent / "interface" / name).read_text().splitlines()


def record(*required, **members):
    return {"type": "object", "properties": members, "required": list(required)}


def test_every_recorded_fact_still_holds(weir, server):
    facts = interface(weir, server)
    for name in facts:
        assert len(recorded(name)) > 100
        assert broken(recorded(name), facts[name]) == [], f"{name} has facts that no longer hold"
    assert documented_variables("settings.md") - set(facts["settings.txt"]) == NEVER_REFUSED


@pytest.mark.parametrize(
    ("before", "after", "breaks_input", "breaks_output"),
    [
        (record(b=TEXT), record(b=TEXT, c=NUMBER), False, False),
        (record(b=TEXT), record(b=TEXT, c=record("d", d=TEXT)), False, False),
        (record(b=TEXT), record("c", b=TEXT, c=TEXT), True, False),
        (record("b", b=TEXT), record(b=TEXT), False, True),
        (record(b=TEXT), record(), True, True),
        (TEXT, NUMBER, True, True),
        (TEXT, {"anyOf": [TEXT, record()]}, False, True),
        ({"anyOf": [TEXT, NUMBER]}, TEXT, True, False),
        (TEXT, TEXT | {"enum": ["x"]}, True, False),
        (TEXT | {"enum": ["x"]}, TEXT | {"enum": ["x", "y"]}, False, False),
        (NUMBER, NUMBER | {"minimum": 1}, True, False),
    ],
)
def test_a_shapes_facts_tell_a_break_from_an_addition(before, after, breaks_input, breaks_output):
    shapes = (record(a=before), record(a=after))
    assert bool(broken(*(input_facts("in", s) for s in shapes))) == breaks_input
    assert bool(broken(*(shape_facts("out", s, False) for s in shapes))) == breaks_output


@pytest.mark.parametrize(
    ("before", "after", "breaks"),
    [
        ({}, {"flags": "-m, --mode MODE\n  --new"}, False),
        ({}, {"flags": "-m, --mode WAY"}, False),
        ({}, {"flags": "--mode MODE"}, True),
        ({}, {"flags": "-m, --mode"}, True),
        ({}, {"flags": "-m, --mode MODE\n  --new N REQUIRED"}, True),
        ({}, {"says": "expected a whole number"}, True),
        ({"says": "expected a whole number"}, {}, False),
        ({}, {"says": "At most 1 required"}, True),
        ({}, {"says": "x is not one of a or b"}, True),
        ({"says": "x is not one of a or b"}, {"says": "x is not one of a, b or c"}, False),
        ({"says": "x is not one of a or b"}, {"says": "x is not one of a or c"}, True),
    ],
)
def test_a_commands_facts_tell_a_break_from_an_addition(before, after, breaks):
    def facts(flags="-m, --mode MODE", says=""):
        return page_facts("weir", f"\nOPTIONS:\n  {flags}\n", lambda *_: says)

    assert bool(broken(facts(**before), facts(**after))) == breaks


@pytest.mark.parametrize(
    ("after", "breaks"),
    [({"a": "text", "b": "text"}, False), ({"b": "text"}, True), ({"a": "a whole number"}, True)],
)
def test_the_facts_of_fields_and_settings_tell_a_break_from_an_addition(after, breaks):
    def facts(fields):
        def refuses(document):
            (name,) = document
            if name in fields:
                return f"{name}: expected {fields[name]}, but found an object"
            return f"{name}: unknown field\nThe fields here are {', '.join(fields)}."

        return field_facts("tap", refuses, {}, more=["a"])

    assert bool(broken(facts({"a": "text"}), facts(after))) == breaks


def test_a_variable_that_is_not_read_is_noticed(weir):
    assert is_read(weir, "retrySeconds", "WEIR_RETRY_SECONDS")
    assert not is_read(weir, "retrySeconds", "WEIR_RETRIES")
