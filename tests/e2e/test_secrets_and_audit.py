import base64
import json

from tests.e2e.steps import apply, definition, files_in, load, refusal

VALUE = "hunter2-Zq8vK"


def test_a_value_appears_in_no_output_and_nowhere_in_the_home(weir):
    commands = [
        ["secret", "set", "a", f"token={VALUE}"],
        ["secret", "set", "b", f"token=@{weir.write('token.txt', VALUE)}", "other=@-"],
        ["secret", "set", "c", VALUE],
        ["secret", "set", "c", f"token=@{VALUE}"],
        ["secret", "set", "c", f"--token={VALUE}"],
        ["secret", "set", f"token={VALUE}"],
        ["secret", "set", f"token={VALUE}", "region=r"],
        ["secret", "list"],
        ["audit"],
    ]
    for command in commands:
        for flags in ([], ["--json"]):
            result = weir.run(*command, *flags, stdin=VALUE)
            assert VALUE not in result.stdout + result.stderr, command
    assert weir.ok("secret", "list") == ["a", "b"]
    assert [
        path for path, content in files_in(weir.home).items() if VALUE.encode() in content
    ] == []
    assert weir.home.stat().st_mode & 0o077 == 0


def test_fields_that_are_not_given_stay_until_other_credentials_replace_them(weir):
    weir.ok("secret", "set", "s", "warehouse=w", "token=t")
    assert weir.ok("secret", "set", "s", "token=u")["fields"] == ["token", "warehouse"]
    result = weir.ok("secret", "set", "s", "clientId=i", "clientSecret=c")
    assert result["fields"] == ["clientId", "clientSecret", "warehouse"]


def test_another_master_key_cannot_open_a_secret(weir):
    weir.ok("secret", "set", "s", "token=t")
    other = {"WEIR_MASTER_KEY": base64.b64encode(bytes(32)).decode()}
    assert "key" in weir.fails("secret", "set", "s", "region=r", env=other)["error"]


def test_deleting_a_secret_in_use_warns(weir):
    weir.ok("secret", "set", "aws", "accessKey=a", "secretKey=b")
    apply(weir, definition(provider="s3", destinationBucketOverride="b", credentialsSecret="aws"))
    assert '"t"' in weir.ok("secret", "delete", "aws")["warnings"][0]
    assert weir.ok("secret", "list") == []


def test_changes_and_failures_are_audited_and_reads_are_not(weir):
    run = load(weir, "id\n1\n")
    refusal(weir, "id\nx\n")
    weir.ok("query", "from t")
    weir.fails("pipeline", "apply", "-", stdin=json.dumps({"name": "u"}))
    weir.ok("secret", "set", "s", "token=t")
    weir.ok("pipeline", "delete", "t", "--yes")
    entries = weir.ok("audit")["entries"][::-1]
    assert [(e["category"], e["action"], e["resource"]["name"], e["outcome"]) for e in entries] == [
        ("pipeline", "load", "t", "success"),
        ("pipeline", "load", "t", "failure"),
        ("pipeline", "apply", "u", "failure"),
        ("secret", "set", "s", "success"),
        ("pipeline", "delete", "t", "success"),
    ]
    assert entries[0]["metadata"]["runId"] == run["runId"]
    assert weir.ok("audit", "--category", "secret", "--since", "1d")["entries"] == [entries[3]]
    assert weir.ok("audit", "--since", "2999-01-01")["entries"] == []
    cursor = weir.ok("audit", "--limit", 4)["nextCursor"]
    assert weir.ok("audit", "--cursor", cursor)["entries"] == entries[:1]
