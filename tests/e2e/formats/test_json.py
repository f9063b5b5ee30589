import json

import pytest

from tests.e2e.steps import apply, definition, load, refusal, rows_of, select, types_of

MANY = '{"id": 1, "note": "some words to fill the first piece"}\n' * 6000


def test_json_text_has_one_spelling(weir):
    result = load(
        weir,
        '[{"id": 1, "v": { "a" : [1.10, "\\u00e9\\n", null], "b": {} }}]',
        "--type",
        "v=string",
    )
    assert rows_of(weir, result) == [(1, '{"a":[1.10,"é\\n",null],"b":{}}')]


def test_texts_stay_text_and_long_numbers_keep_their_digits(weir):
    line = '{"a": "12", "b": "true", "c": 12345678901234567890123, "d": "", "e": "NA", "f": NaN}'
    result = load(weir, line + '\n{"f": 1e2}\n')
    assert list(types_of(result).values()) == ["string"] * 5 + ["double"]
    (warning,) = result["warnings"]
    assert warning.endswith("--type a=bigint.")
    assert rows_of(weir, result)[0][:5] == ("12", "true", "12345678901234567890123", "", "NA")


def test_a_key_and_a_type_that_come_late_are_included(weir):
    result = load(weir, MANY + '{"id": "2", "Late Key": true}\n')
    assert types_of(result) == {"id": "string", "note": "string", "late_key": "boolean"}
    assert select(weir, "select id, count(*) from t where late_key group by 1") == [("2", 1)]
    again = load(weir, MANY + '{"Late Key": false}\n', "--mode", "overwrite")
    assert (again["recordCount"], again["warnings"]) == (6001, [])


@pytest.mark.parametrize(
    "content",
    [
        '{"a":1}{"a":"é"}'.encode(),
        '{\n "a": 1\n}\n{\n "a": "é"\n}\n'.encode(),
        '{"a":1},\r\n{"a":"é"},\r\n'.encode(),
        '\ufeff{"a":1}\r\n\r\n{"a":"é"}'.encode(),
        '[{"a":1},{"a":"é"},]'.encode("utf-16"),
        '{"a":1}\r{"a":"é"}\r'.encode(),
        '// "Exported" {today}\n[{"a":1},\n  # the last\n{"a":"é"}]'.encode(),
        '{"a":1}\n# the last\n{"a":"é"}'.encode(),
    ],
    ids=["joined", "pretty", "commas", "marked", "utf-16", "returns", "comments", "remark"],
)
def test_objects_are_found_however_they_are_laid_out(weir, content):
    assert rows_of(weir, load(weir, content)) == [("1",), ("é",)]


def test_an_object_that_could_be_a_row_is_one_until_its_list_is_named(weir):
    wrapped = json.dumps(
        {"meta": {"data": [0]}, "note": "data", "data": [{"a": 1}, {"a": 2}], "id": 1}
    )
    assert "--records data" in load(weir, wrapped, name="whole")["warnings"][0]
    assert rows_of(weir, load(weir, wrapped, "--records", "data")) == [(1,), (2,)]
    assert "no list under" in refusal(weir, wrapped, "--records", "rows")


def test_the_single_field_json_keeps_each_document_whole(weir):
    source = {
        "fileAttributes": {"jsonAttributes": {"everyRowContainsObject": True}},
        "schemaProperties": {"fields": [{"name": "_json", "type": "string"}]},
    }
    apply(weir, definition() | {"source": source})
    documents = [('{"a":1,"b":{"c":[2]}}',), ('{"z":null}',)]
    content = '{"a": 1, "b": {"c": [2]}}\n{"z": null}\n'
    assert rows_of(weir, load(weir, content)) == documents
    assert rows_of(weir, load(weir, content, "--type", "_json=string", name="u")) == documents


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"a":1}\n{"a":2,"b":"cut', "t.csv line 2: the object is not valid JSON"),
        ('[{"a":1},\n{"a":2}', "ends before its JSON is closed"),
        ('[{"a":1},\n{"a":True}]', 't.csv line 2, object 2: "True" is not a JSON value'),
        ('[{"a":1} {"a":2}]', "something follows"),
        ('{"a":1}\n{"a":2}{"a":3}\n', "line 2"),
        ('{"a":1,"a":2}', 'the key "a" twice'),
        ('{"a":[1,,2]}', "line 1"),
        ('{"a":"x":1}', "not valid JSON"),
        ("[[1,2],[3,4]]", "is not a JSON object"),
        ('{"a":' + "[" * 5000 + "]" * 5000 + "}", "nested more than 100 deep"),
        (json.dumps(dict.fromkeys(map(str, range(10_001)))), "more than 10,000 different keys"),
        ("{}\n{}\n", "no columns"),
    ],
    ids=range(12),
)
def test_broken_json_is_refused_with_its_place(weir, content, words):
    assert words in refusal(weir, content)


def test_a_csv_header_in_brackets_is_not_json(weir):
    assert types_of(load(weir, "[id],[name]\n1,a\n")) == {"id": "bigint", "name": "string"}
