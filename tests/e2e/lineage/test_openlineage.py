"""Run events, checked against OpenLineage's own schemas."""

import json

import jsonschema
import pytest
from referencing import Registry, Resource

from tests.e2e.steps import apply, definition, load, refusal
from tests.e2e.taps.steps import Endpoint, command_tap


@pytest.fixture
def collector(weir):
    with Endpoint() as server:
        server.status = 201
        weir.env["WEIR_OPENLINEAGE_URL"] = server.url
        yield server


def facets_in(value):
    if isinstance(value, dict) and "_schemaURL" in value:
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from facets_in(member)


def test_every_event_and_facet_follows_its_schema(weir, collector, orders, test_data):
    files = (test_data / "schemas/openlineage").rglob("*.json")
    schemas = [json.loads(file.read_text()) for file in files]
    registry = Registry().with_resources((s["$id"], Resource.from_contents(s)) for s in schemas)
    apply(weir, definition() | {"transformation": {"sql": "select id + 1 as next from source"}})
    load(weir, "id\n1\n")
    refusal(weir, "id\nword\n")
    orders.save().loads(1)
    assert len(collector.bodies) == 6
    for event in collector.bodies:
        parts = [(facet["_schemaURL"], facet) for facet in facets_in(event)]
        for url, part in [(event["schemaURL"], event), *parts]:
            validator = jsonschema.Draft202012Validator
            options = {"registry": registry, "format_checker": validator.FORMAT_CHECKER}
            validator({"$ref": url}, **options).validate(part)


def test_a_tap_run_reports_its_input_output_and_columns(weir, collector, orders, ws):
    weir.ok("secret", "set", "marquez", "token=t0ken")
    weir.env |= {"WEIR_OPENLINEAGE_SECRET": "marquez", "WEIR_OPENLINEAGE_NAMESPACE": "prod"}
    orders.save(transformation={"sql": "select id * 2 as twice from source where id is not null"})
    command_tap(weir, targetPipeline="orders")
    run = weir.ok("tap", "run", "rates")
    path, headers, _ = collector.requests[0]
    assert (path, headers["Authorization"]) == ("/api/v1/lineage", "Bearer t0ken")
    start, end = collector.bodies
    assert (start["eventType"], end["eventType"]) == ("START", "COMPLETE")
    assert start["run"]["runId"] == end["run"]["runId"] == run["runId"]
    assert (end["job"]["namespace"], end["job"]["name"]) == ("prod", "orders")
    (output,) = end["outputs"]
    assert (output["namespace"], output["name"]) == (
        ws.url.replace("http", "unitycatalog"),
        orders.name,
    )
    assert output["outputFacets"]["outputStatistics"]["rowCount"] == 1
    (field,) = output["facets"]["columnLineage"]["fields"]["twice"]["inputFields"]
    assert (
        (field["name"], field["field"]) == (end["inputs"][0]["name"], "id") == ("tap:rates", "id")
    )
    (condition,) = output["facets"]["columnLineage"]["dataset"]
    assert condition["transformations"] == [{"type": "INDIRECT", "subtype": "FILTER"}]


def test_a_failed_run_says_why_and_a_dry_run_says_nothing(weir, collector):
    load(weir, "id\n1\n", "--dry-run")
    refusal(weir, "id\nword\n", "--type", "id=int")
    assert [event["eventType"] for event in collector.bodies] == ["START", "FAIL"]
    assert "word" in collector.bodies[1]["run"]["facets"]["errorMessage"]["message"]


def test_a_collector_that_fails_is_only_a_warning(weir, collector):
    collector.status = 500
    run = load(weir, "id\n1\n")
    assert (run["status"], run["recordCount"]) == ("warning", 1)
    assert all(text.startswith("openlineage:") and "500" in text for text in run["warnings"])


def inputs_of(collector):
    return [(found["namespace"], found["name"]) for found in collector.bodies[-1]["inputs"]]


def test_files_that_share_a_name_are_different_datasets(weir, collector, serve):
    weir.write("in/t.csv", "id\n1\n")
    weir.ok("load", "./in/../in/t.csv")
    assert inputs_of(collector) == [("file", f"{weir.folder}/in/t.csv")]
    server = serve()
    server.wait(server.upload("t", "id\n2\n", name="t.csv"))
    assert inputs_of(collector) == [("weir", "upload:t/t.csv")]


def test_many_files_are_named_by_their_folders(weir, collector):
    for number in range(101):
        weir.write(f"t/{number % 2}/{number}.csv", f"id\n{number}\n")
    weir.ok("load", "t")
    assert inputs_of(collector) == [("file", f"{weir.folder}/t/{half}") for half in (0, 1)]
