"""What a search knows besides the words in a table's metadata."""

from tests.e2e.discovery.finding import names, save_pipeline
from tests.e2e.discovery.model_server import ModelServer


def best(weir, query):
    return names(weir.ok("find", query))[:1]


def test_people_get_mirrors_and_the_best_hit_first(weir, ws, dbx, server):
    for name in ("customer_notes", "customer_emails", "revenue_targets"):
        save_pipeline(weir, name)
    ws.add_table("main.sales.revenue_by_customer", "id INT")
    weir.ok("sync", "dbx")
    ws.clear_log()
    assert best(weir, "revenue by customer") == ["main.sales.revenue_by_customer"]
    assert ws.requests() == []

    served = server.get("/catalog/find", query="revenue by customer")
    assert ("unityCatalog" in served, len(served["results"])) == (False, 3)
    served = server.get("/catalog/find", query="revenue by customer", includeUnityCatalog="true")
    assert names(served).index("main.sales.revenue_by_customer") == 3


def test_abbreviations_synonyms_and_the_glossary(either_database, weir, ws, dbx):
    ws.add_table("main.raw.t1", "txn_amt INT")
    ws.add_table("main.raw.t2", "physician STRING")
    ws.add_table("main.raw.t3", "annual_recurring_income INT")
    ws.add_table("main.raw.t4", "country STRING")
    weir.ok("sync", "dbx")
    assert best(weir, "Portugal") == ["main.raw.t4"]
    assert best(weir, "transaction") == ["main.raw.t1"]
    assert best(weir, "doctors") == ["main.raw.t2"]
    assert best(weir, "zorp") == []
    weir.ok("glossary", "set", "zorp", "annual recurring income")
    assert best(weir, "zorp") == ["main.raw.t3"]
    terms = weir.ok("glossary", "list")["terms"]
    assert terms == [{"term": "zorp", "means": ["annual recurring income"]}]
    weir.ok("glossary", "delete", "zorp")
    assert best(weir, "zorp") == []


def test_of_two_alike_the_one_in_use_leads(weir, ws, dbx):
    for name in ("a", "b"):
        ws.add_table(f"main.raw.ledger_{name}", "id INT")
    weir.ok("sync", "dbx")
    assert best(weir, "ledger") == ["main.raw.ledger_a"]
    for _ in range(3):
        ws.record_lineage("main.raw.ledger_b", None)
    weir.ok("sync", "dbx")
    hit = weir.ok("find", "ledger")["results"][0]
    assert (hit["name"], hit["useCount"]) == ("main.raw.ledger_b", 3)


def test_embeddings_add_meaning_and_their_failure_stops_nothing(either_database, weir, ws, dbx):
    with ModelServer() as model:
        is_pay = lambda text: "salaries" in text or "take home" in text  # noqa: E731
        model.embed = lambda text: [0.5 if is_pay(text) else -0.5] * 8
        weir.ok("secret", "set", "llm", *model.fields, f"embeddingModel={model.embedding_model}")
        weir.env["WEIR_AI_SECRET"] = "llm"
        model.status = 500
        assert "by meaning" in weir.ok("sync", "dbx")["warnings"][0]
        found = weir.ok("find", "salaries")
        assert (names(found), len(found["warnings"])) == (["main.hr.salaries"], 1)

        model.status = 200
        weir.ok("sync", "dbx")
        assert best(weir, "take home") == ["main.hr.salaries"]
        model.requests.clear()
        ws.add_table("main.raw.fresh", "id INT")
        weir.ok("sync", "dbx")
        assert [len(request["input"]) for request in model.requests] == [1]
