"""Rows in a list inside JSON objects, as an API's pages have them."""

import json

import pytest

from tests.e2e.steps import load, refusal, rows_of

RECORDS = ("--records", "data")


def pages_around(page):
    return f'{{"data": [{{"a": 1}}]}}\n{page}\n{{"data": [{{"a": 3}}]}}\n'


@pytest.mark.parametrize("page", ['{"data": {"a": 2}}', '{"error": "rate limit"}'])
def test_a_page_without_the_list_is_refused_by_its_line(weir, page):
    assert "line 2" in refusal(weir, pages_around(page), *RECORDS)


@pytest.mark.parametrize("page", ['{"data": []}', '{"data": null, "next": "x"}'])
def test_an_empty_page_is_no_fault(weir, page):
    assert rows_of(weir, load(weir, pages_around(page), *RECORDS)) == [(1,), (3,)]


def test_pages_in_an_array_are_not_taken_for_rows(weir):
    pages = json.dumps([{"data": [{"a": 1}, {"a": 2}]}, {"data": [{"a": 3}]}])
    assert "jq -c" in refusal(weir, pages, *RECORDS)


def test_the_key_may_be_written_with_escapes(weir):
    content = json.dumps({"données": [{"a": 1}]})
    assert rows_of(weir, load(weir, content, "--records", "données")) == [(1,)]


def test_a_file_whose_only_object_has_null_records_loads_nothing(weir):
    weir.ok("load", weir.write("page.json", '{"data": [{"id": 1}]}'), "--records", "data")
    assert weir.ok("load", weir.write("page.json", '{"data": null}'))["recordCount"] == 0
