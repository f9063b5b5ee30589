import pytest
from databricks.sdk.errors import AlreadyExists, InvalidParameterValue, NotFound, PermissionDenied
from databricks.sdk.service.catalog import EntityTagAssignment


def names(objects):
    return [each.name for each in objects]


def test_each_level_is_listed_and_read(ws, sdk):
    table = ws.add_table("main.sales.t", "id INT", primary_key=["id"], owner="ada@example.com")
    ws.add_volume("main.sales.v")
    assert names(sdk.catalogs.list()) == ["main", "system"]
    assert names(sdk.schemas.list("main")) == ["information_schema", "sales"]
    assert names(sdk.volumes.list("main", "sales")) == [sdk.volumes.read("main.sales.v").name]
    assert sdk.schemas.get("MAIN.Sales").catalog_name == "main"
    [listed] = sdk.tables.list("main", "sales", omit_columns=True)
    assert (listed.table_id, listed.owner) == (table.id, "ada@example.com")
    assert listed.columns == listed.table_constraints == []


@pytest.mark.parametrize(
    ("name", "code"), [("x.sales.t", "CATALOG"), ("main.x.t", "SCHEMA"), ("main.sales.x", "TABLE")]
)
def test_the_missing_level_is_named(sdk, name, code):
    with pytest.raises(NotFound) as caught:
        sdk.tables.get(name)
    assert caught.value.error_code == f"{code}_DOES_NOT_EXIST"


def test_paging_goes_through_empty_pages(ws, sdk):
    for name in "abcde":
        ws.add_table(f"main.sales.{name}", "id INT")
    ws.settings.page_size, ws.settings.empty_pages, ws.settings.unpaged_limit = 2, True, 4
    assert names(sdk.tables.list("main", "sales", max_results=0)) == list("abcde")
    assert ws.count(path="/tables$") == 6


@pytest.mark.parametrize("query", ["", "&max_results=-1", "&page_token=wrong"])
def test_a_long_listing_needs_proper_paging(ws, call, query):
    ws.add_table("main.sales.t", "id INT")
    ws.settings.unpaged_limit = 0
    path = "/api/2.1/unity-catalog/tables?catalog_name=main&schema_name=sales"
    assert call("GET", path + query).status == 400


def test_a_table_is_hidden_without_select_or_browse(ws, connect, user):
    ws.add_table("main.sales.t", "id INT")
    tables = connect(user).tables
    assert names(tables.list("main", "sales")) == []
    with pytest.raises(PermissionDenied, match="SELECT on Table 'main.sales.t'"):
        tables.get("main.sales.t")
    ws.grant(user, "BROWSE", "main")
    assert tables.get("main.sales.t", include_browse=True).browse_only
    ws.grant(user, "SELECT", "main.sales")
    assert not tables.get("main.sales.t").browse_only


def test_effective_permissions_include_inherited_grants(ws, connect, user):
    ws.add_table("main.sales.t", "id INT")
    ws.grant(user, "MODIFY", "main.sales.t")
    ws.grant("account users", "SELECT", "main")
    grants = connect(user).grants
    found = grants.get_effective("table", "main.sales.t", principal=user.name)
    assert {
        (assignment.principal, each.privilege.value, each.inherited_from_name)
        for assignment in found.privilege_assignments
        for each in assignment.privileges
    } == {(user.name, "MODIFY", None), ("account users", "SELECT", "main")}
    with pytest.raises(PermissionDenied):
        grants.get_effective("table", "main.sales.t", principal=ws.admin.name)


def test_the_metastore_is_named_by_its_id(ws, connect, user):
    ws.grant(user, "CREATE EXTERNAL METADATA", ws.metastore)
    client = connect(user)
    metastore_id = client.metastores.current().metastore_id
    assert client.metastores.summary().metastore_id == metastore_id
    path = f"/api/2.1/unity-catalog/effective-permissions/metastore/{metastore_id}"
    [assignment] = client.api_client.do("GET", path)["privilege_assignments"]  # Not in its enum.
    assert assignment["privileges"] == [{"privilege": "CREATE_EXTERNAL_METADATA"}]


@pytest.mark.parametrize(
    ("kind", "name"), [("tables", "main.sales.t"), ("columns", "main.sales.t.id")]
)
def test_tags_are_assigned_over_rest(ws, sdk, connect, user, kind, name):
    ws.add_table("main.sales.t", "id INT")
    tags = sdk.entity_tag_assignments

    def tag(key, value=None):
        return EntityTagAssignment(entity_type=kind, entity_name=name, tag_key=key, tag_value=value)

    tags.create(tag("a", "1"))
    tags.create(tag("b"))
    with pytest.raises(AlreadyExists):
        tags.create(tag("a"))
    with pytest.raises(InvalidParameterValue):
        tags.create(tag("a=b"))
    with pytest.raises(PermissionDenied, match="APPLY TAG"):
        connect(user).entity_tag_assignments.create(tag("c"))
    tags.update(kind, name, "a", tag("a", "2"), "tag_value")
    assert list(tags.list(kind, name)) == [tag("a", "2"), tag("b")]
    tags.delete(kind, name, "a")
    with pytest.raises(NotFound):
        tags.get(kind, name, "a")
