"""Functions, models, policies, groups and consumers, as the official SDK reads them."""

from tests.workspace.catalog.types import Policy


def test_functions_models_and_their_grants(ws, sdk):
    ws.add_function("main.sales.hide", "v INT", returns="INT", definition="0")
    ws.add_model("main.sales.churn", comment="Who will leave")
    ws.grant("crew", "EXECUTE", "main.sales.churn")
    [listed] = sdk.functions.list("main", "sales")
    function = sdk.functions.get(listed.full_name)
    assert [(each.name, each.type_text) for each in function.input_params.parameters] == [
        ("v", "int")
    ]
    assert (function.full_data_type, function.routine_definition) == ("INT", "0")
    [model] = sdk.registered_models.list()
    assert sdk.registered_models.get(model.full_name).comment == "Who will leave"
    [held] = sdk.grants.get("function", model.full_name).privilege_assignments
    assert (held.principal, [each.value for each in held.privileges]) == ("crew", ["EXECUTE"])


def test_row_filters_and_masks(ws, sdk):
    table = ws.add_table("main.sales.orders", "id INT, total INT")
    table.row_filter = Policy("main.sales.mine", ("id",))
    table.column("total").mask = Policy("main.sales.hide", ("id",))
    info = sdk.tables.get("main.sales.orders")
    row_filter, mask = info.row_filter, info.columns[1].mask
    assert (row_filter.function_name, row_filter.input_column_names) == ("main.sales.mine", ["id"])
    assert (mask.function_name, mask.using_column_names) == ("main.sales.hide", ["id"])


def test_only_an_admin_sees_the_members_of_a_group(ws, sdk, connect):
    ann = ws.add_user("ann@example.com", groups=["crew"])
    crew = lambda client: next(g for g in client.groups.list() if g.display_name == "crew")  # noqa: E731
    assert [member.value for member in crew(sdk).members] == [str(ann.id)]
    assert not crew(connect(ann)).members


def test_jobs_pipelines_and_dashboards(ws, sdk):
    job, pipeline, board = (
        ws.add_consumer(kind, "Nightly", "bob") for kind in ("JOB", "PIPELINE", "DASHBOARD_V3")
    )
    assert sdk.jobs.get(int(job.id)).settings.name == "Nightly"
    assert sdk.pipelines.get(pipeline.id).creator_user_name == "bob"
    assert sdk.lakeview.get(board.id).display_name == "Nightly"
