"""A query through the server gives what a local one does."""


def test_a_remote_query_keeps_every_digit_of_an_integer(weir, server):
    query = ("query", "select sum(9223372036854775807) as n from range(3)", "--format", "csv")
    assert weir.run(*query, env={"WEIR_URL": server.url}).stdout == weir.run(*query).stdout


def test_a_decimal_in_a_list_keeps_its_digits(weir, server):
    sql = "select [1.123456789012345678::decimal(38,18)] as amounts"
    answer = server.request("POST", "/query/objectstore", json={"sql": sql})
    assert "1.123456789012345678" in weir.run("query", sql, "--format", "csv").stdout
    assert "1.123456789012345678" in answer.text
