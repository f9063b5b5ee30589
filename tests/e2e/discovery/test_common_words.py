"""Searches of a mirror in which some words are too common to look up in full."""

import pytest

from tests.e2e.discovery.finding import find, names, save_pipeline, set_secret
from tests.workspace import Workspace


@pytest.fixture
def ws():
    with Workspace() as workspace:
        yield workspace


@pytest.fixture
def dbx(either_database, weir, ws):
    set_secret(weir, ws)


def add_many(ws, schema, count, column):
    ws.add_tables([f"main.{schema}.t{number}" for number in range(count)], f"{column} STRING")


def test_the_only_table_with_a_rare_word_and_a_common_one_comes_first(weir, ws, dbx):
    add_many(ws, "aa", 5800, "status")
    add_many(ws, "bb", 300, "vendor")
    weir.ok("sync", "dbx")
    ws.add_table("main.cc.suppliers", "vendor_status STRING")
    weir.ok("sync", "dbx")
    assert names(find(weir, "vendor_status", "--limit", 25))[0] == "main.cc.suppliers"


def test_a_common_word_is_found_before_its_abbreviation(weir, ws, dbx):
    add_many(ws, "aa", 5800, "address")
    add_many(ws, "bb", 250, "addr")
    weir.ok("sync", "dbx")
    assert find(weir, "address", "--limit", 25)["results"][0]["matchedColumns"] == ["address"]


def test_a_word_that_counts_for_little_does_not_crowd_out_the_common_ones(weir, ws, dbx):
    add_many(ws, "aa", 2600, "total")
    add_many(ws, "bb", 3500, "invoice")
    weir.ok("sync", "dbx")
    hits = find(weir, "total of invoices", "--limit", 25)["results"]
    assert hits[0]["matchedColumns"] == ["invoice"]


def test_a_lower_bound_leaves_out_the_table_that_its_pipeline_stands_for(weir, ws, dbx):
    add_many(ws, "aa", 6001, "visitor")
    weir.ok("sync", "dbx")
    save_pipeline(weir, "visits", ["visitor"], table="main.aa.t0")
    assert find(weir, "visitor")["totalMatches"] <= 6001  # The pipeline, and 6,000 other tables.
