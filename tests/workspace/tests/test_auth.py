import pytest
from databricks.sdk.errors import PermissionDenied, Unauthenticated
from databricks.sdk.oauth import ClientCredentials

from tests.workspace.api.auth import DATABRICKS_RESOURCE, MANAGEMENT_RESOURCE


def entra_token(ws, principal, tenant=None, resource=DATABRICKS_RESOURCE):
    url = f"{ws.url}/{tenant or principal.tenant_id}/oauth2/token"
    source = ClientCredentials(
        principal.client_id, principal.client_secret, url, {"resource": resource}, use_params=True
    )
    return source.token().access_token


def test_a_personal_token_works_until_revoked(ws, connect):
    ada = ws.add_user("ada@example.com")
    client = connect(ada)
    assert client.current_user.me().user_name == "ada@example.com"
    ws.revoke_tokens(ada)
    with pytest.raises(Unauthenticated):
        client.current_user.me()


def test_a_call_without_credentials_is_refused(call):
    assert call("GET", "/api/2.1/unity-catalog/catalogs", headers={}).status == 401


def test_an_oauth_token_expires_on_the_workspace_clock(ws, connect, user):
    secret = {"client_id": user.client_id, "client_secret": user.client_secret}
    client = connect(auth_type="oauth-m2m", **secret)
    assert client.current_user.me().user_name == user.client_id
    ws.clock.advance(hours=1)
    with pytest.raises(Unauthenticated, match="expired"):
        client.current_user.me()
    assert connect(auth_type="oauth-m2m", **secret).current_user.me().active


def test_a_wrong_client_secret_is_refused(connect, user):
    client = connect(auth_type="oauth-m2m", client_id=user.client_id, client_secret="wrong")
    with pytest.raises(ValueError, match="invalid_client"):
        client.current_user.me()


def test_an_entra_token_needs_the_right_tenant_and_resource(ws, connect):
    principal = ws.add_service_principal(entra=True)
    client = connect(auth_type="pat", token=entra_token(ws, principal))
    assert client.current_user.me().user_name == principal.client_id
    with pytest.raises(ValueError, match="AADSTS700016"):
        entra_token(ws, principal, tenant="other")
    management = entra_token(ws, principal, resource=MANAGEMENT_RESOURCE)
    with pytest.raises(Unauthenticated):
        connect(auth_type="pat", token=management).current_user.me()


def test_a_warehouse_needs_can_use(ws, connect, submit, user):
    client = connect(user)
    assert [each.id for each in client.warehouses.list()] == [ws.warehouse.id]
    ws.revoke(user, "CAN_USE", ws.warehouse)
    assert list(client.warehouses.list()) == []
    with pytest.raises(PermissionDenied, match="SQL Warehouse"):
        submit("SELECT 1", client=client)


@pytest.mark.parametrize(
    ("statement", "privilege", "kind", "name"),
    [
        ("SELECT * FROM t", "USE CATALOG", "Catalog", "main"),
        ("SELECT * FROM t", "USE SCHEMA", "Schema", "main.sales"),
        ("WITH t AS (SELECT * FROM t) SELECT * FROM t", "SELECT", "Table", "main.sales.t"),
        ("INSERT INTO t VALUES (1)", "MODIFY", "Table", "main.sales.t"),
        ("COMMENT ON TABLE t IS 'x'", "MODIFY", "Table", "main.sales.t"),
        ("ALTER TABLE t SET TAGS ('a' = 'b')", "APPLY TAG", "Table", "main.sales.t"),
        ("DROP TABLE t", "MANAGE", "Table", "main.sales.t"),
        ("CREATE SCHEMA IF NOT EXISTS sales", "CREATE SCHEMA", "Catalog", "main"),
        ("CREATE TABLE u (id INT)", "CREATE TABLE", "Schema", "main.sales"),
        ("CREATE VOLUME v", "CREATE VOLUME", "Schema", "main.sales"),
    ],
)
def test_a_refusal_names_the_grant_that_ends_it(
    ws, connect, sql, failure, user, statement, privilege, kind, name
):
    ws.add_table("main.sales.t", "id INT", owner="someone@example.com")
    ws.grant(user, "SELECT", "main.sales.t")
    ws.revoke(user, privilege, name)
    client = connect(user)
    message = failure(statement, client=client)
    assert message.startswith("[INSUFFICIENT_PERMISSIONS]")
    assert f"User does not have {privilege} on {kind} '{name}'." in message
    sql(f"GRANT {privilege} ON {kind} {name} TO `{user.name}`")
    sql(statement, client=client)


def test_an_owner_needs_no_grants_until_the_table_is_given_away(ws, connect, sql, failure, user):
    ws.grant(user, "CREATE TABLE", "main")
    client = connect(user)
    sql("CREATE TABLE t (id INT)", client=client)
    sql("ALTER TABLE t SET TAGS ('a' = 'b')", client=client)
    ws.set_owner("main.sales.t", ws.admin)
    assert "SELECT on Table" in failure("SELECT * FROM t", client=client)
    assert "MANAGE" in failure(f"GRANT SELECT ON TABLE t TO `{user.name}`", client=client)


def test_grants_reach_groups_and_can_be_revoked(ws, connect, sql, failure, user):
    ws.add_table("main.sales.t", "id INT")
    user.groups.add("analysts")
    sql("GRANT ALL PRIVILEGES ON CATALOG main TO analysts")
    sql("SELECT * FROM t", client=connect(user))
    sql("REVOKE ALL PRIVILEGES ON CATALOG main FROM analysts")
    assert "SELECT on Table" in failure("SELECT * FROM t", client=connect(user))


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("GRANT SELECT ON SCHEMA sales TO nobody", "PRINCIPAL_DOES_NOT_EXIST"),
        ("GRANT USE CATALOG ON SCHEMA sales TO admins", "PRIVILEGE_NOT_APPLICABLE_TO_ENTITY"),
        ("GRANT EVERYTHING ON SCHEMA sales TO admins", "PARSE_SYNTAX_ERROR"),
        ("GRANT SELECT ON SCHEMA sales TO 'admins'", "PARSE_SYNTAX_ERROR"),
    ],
)
def test_a_faulty_grant_is_refused(failure, statement, error):
    assert failure(statement).startswith(f"[{error}]")
