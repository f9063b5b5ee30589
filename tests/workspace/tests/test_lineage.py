import pytest
from databricks.sdk.errors import (
    AlreadyExists,
    BadRequest,
    InvalidParameterValue,
    NotFound,
    PermissionDenied,
    ResourceAlreadyExists,
)
from databricks.sdk.service import catalog as api

JOB = api.ExternalLineageObject(external_metadata=api.ExternalLineageExternalMetadata(name="job"))
TABLE = api.ExternalLineageObject(table=api.ExternalLineageTable(name="main.sales.t"))
UPSTREAM = api.LineageDirection.UPSTREAM


def metadata(**fields):
    usual = {"name": "Job", "system_type": api.SystemType.OTHER, "entity_type": "pipeline"}
    return api.ExternalMetadata(**usual | fields)


def edge(source=JOB, target=TABLE, columns=(), **fields):
    pairs = [api.ColumnRelationship(*pair) for pair in columns]
    return api.CreateRequestExternalLineage(source=source, target=target, columns=pairs, **fields)


@pytest.fixture
def lineage(ws, sdk):
    ws.add_table("main.sales.t", "id INT")
    ws.add_external_metadata("job", columns=["key"])
    return sdk.external_lineage


def test_an_object_is_stored_lower_case_and_patched_by_mask(ws, sdk):
    objects = sdk.external_metadata
    assert objects.create_external_metadata(metadata(properties={"a": "1"}, url="u")).name == "job"
    with pytest.raises(AlreadyExists):
        objects.create_external_metadata(metadata(name="JOB"))
    objects.update_external_metadata("job", metadata(properties={"b": "2"}), "properties")
    [stored] = objects.list_external_metadata()
    assert (stored.properties, stored.url, stored.owner) == ({"b": "2"}, "u", ws.admin.name)
    for mask in ("*", "url, properties", "name", "owner,url"):
        with pytest.raises(InvalidParameterValue):
            objects.update_external_metadata("job", metadata(), mask)
    objects.delete_external_metadata("job")
    with pytest.raises(NotFound):
        objects.get_external_metadata("job")


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "a.b"},
        {"name": "x" * 256},
        {"system_type": None},
        {"entity_type": "x" * 256},
        {"description": "x" * 5001},
        {"url": "x" * 2049},
        {"columns": ["a", "a"]},
        {"properties": {"a": ""}},
        {"properties": {"a": "x" * 2500, "b": "x" * 2499}},
    ],
)
def test_an_object_beyond_a_limit_is_refused(ws, sdk, fields):
    with pytest.raises(InvalidParameterValue):
        sdk.external_metadata.create_external_metadata(metadata(**fields))
    assert ws.external_metadata() == {}


def test_objects_need_their_privileges(ws, connect, sql, user):
    objects = connect(user).external_metadata
    with pytest.raises(PermissionDenied, match="CREATE EXTERNAL METADATA on Metastore"):
        objects.create_external_metadata(metadata())
    sql(f"GRANT CREATE EXTERNAL METADATA ON METASTORE TO `{user.name}`")
    objects.create_external_metadata(metadata())
    objects.update_external_metadata("job", metadata(owner=ws.admin.name), "owner")
    with pytest.raises(PermissionDenied, match="MODIFY"):
        objects.update_external_metadata("job", metadata(), "url")
    sql(f"GRANT MODIFY ON EXTERNAL METADATA `job` TO `{user.name}`")
    objects.update_external_metadata("job", metadata(url="u"), "url")
    with pytest.raises(PermissionDenied, match="MANAGE"):
        objects.delete_external_metadata("job")
    assert objects.get_external_metadata("job").url == "u"


def test_a_relationship_is_created_patched_listed_and_deleted(ws, lineage):
    created = lineage.create_external_lineage_relationship(edge(columns=[("key", "id")]))
    with pytest.raises(ResourceAlreadyExists):
        lineage.create_external_lineage_relationship(edge())
    lineage.update_external_lineage_relationship(edge(properties={"a": "b"}), "properties")
    stored = ws.lineage()["job", "main.sales.t"]
    assert (stored.columns, stored.properties) == ([("key", "id")], {"a": "b"})
    [found] = lineage.list_external_lineage_relationships(TABLE, UPSTREAM)
    assert (found.external_lineage_info.id, found.external_metadata_info.name) == (
        created.id,
        "job",
    )
    [found] = lineage.list_external_lineage_relationships(JOB, api.LineageDirection.DOWNSTREAM)
    assert found.table_info.name == "t"
    assert list(lineage.list_external_lineage_relationships(JOB, UPSTREAM)) == []
    lineage.delete_external_lineage_relationship(api.DeleteRequestExternalLineage(JOB, TABLE))
    with pytest.raises(NotFound):
        lineage.update_external_lineage_relationship(edge(), "columns")


@pytest.mark.parametrize(
    "faulty",
    [
        edge(source=TABLE),
        edge(source=api.ExternalLineageObject()),
        edge(columns=[("undeclared", "id")]),
        edge(columns=[("key", "absent")]),
        edge(properties={"a": "x" * 5000}),
    ],
)
def test_a_faulty_relationship_is_refused(ws, lineage, faulty):
    with pytest.raises(InvalidParameterValue):
        lineage.create_external_lineage_relationship(faulty)
    assert ws.lineage() == {}


def test_a_relationship_needs_modify_on_both_ends(ws, connect, lineage, user):
    create = connect(user).external_lineage.create_external_lineage_relationship
    for end in (ws.external_metadata()["job"], ws.table("main.sales.t")):
        with pytest.raises(PermissionDenied, match=f"MODIFY on {end.kind}"):
            create(edge())
        ws.grant(user, "MODIFY", end)
    assert create(edge()).id


def test_a_relationship_goes_with_either_end(ws, sdk, sql, lineage):
    lineage.create_external_lineage_relationship(edge())
    sql("DROP TABLE t")
    sql("CREATE TABLE t (id INT)")
    assert ws.lineage() == {}
    lineage.create_external_lineage_relationship(edge())
    sdk.external_metadata.delete_external_metadata("job")
    assert ws.lineage() == {}


def test_the_metastore_has_quotas_and_may_lack_the_api(ws, sdk, lineage):
    ws.settings.lineage_objects_limit, ws.settings.lineage_relationships_limit = 1, 0
    with pytest.raises(BadRequest, match="limit"):
        sdk.external_metadata.create_external_metadata(metadata(name="other"))
    with pytest.raises(BadRequest, match="limit"):
        lineage.create_external_lineage_relationship(edge())
    ws.settings.lineage_enabled = False
    with pytest.raises(NotFound, match="No API found"):
        sdk.external_metadata.get_external_metadata("job")
