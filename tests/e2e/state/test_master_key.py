"""One install has one master key, and it can be changed."""

import base64

import pytest

OLD, NEW = (base64.b64encode(letter * 32).decode() for letter in (b"o", b"n"))


def test_a_server_with_another_key_refuses_to_start(weir, serve, database_url):
    weir.env["WEIR_DATABASE_URL"] = database_url
    serve(WEIR_MASTER_KEY=OLD)
    for _before_and_after_a_secret in range(2):
        assert "another one" in weir.fails("serve", env={"WEIR_MASTER_KEY": NEW})["error"]
        assert "missing here" in weir.fails("serve")["error"]
        weir.fails("secret", "set", "a", "b=c", env={"WEIR_MASTER_KEY": NEW})
        weir.ok("secret", "set", "a", "b=c", env={"WEIR_MASTER_KEY": OLD})


def test_a_key_file_is_rotated_under_a_running_server(weir, server, ws):
    old = (weir.home / "master.key").read_text()
    rotation = weir.ok("state", "rotate-key")
    assert (rotation["secrets"], (weir.home / "master.key.previous").read_text()) == (1, old)
    weir.ok("state", "rotate-key")
    assert (weir.home / "master.key.previous").read_text().endswith(old)
    assert server.get("/secrets/dbx")["fields"]["host"] == ws.url
    assert "master key" in weir.fails("sync", "dbx", env={"WEIR_MASTER_KEY": old.strip()})["error"]


def test_a_key_in_the_variable_is_rotated_in_steps(weir, serve):
    weir.ok("secret", "set", "a", "region=eu", env={"WEIR_MASTER_KEY": OLD})
    alone = weir.fails("state", "rotate-key", env={"WEIR_MASTER_KEY": NEW}, status=2)
    assert "NEW,OLD" in alone["error"]
    weir.ok("state", "rotate-key", env={"WEIR_MASTER_KEY": f"{NEW},{OLD}"})
    assert serve(WEIR_MASTER_KEY=NEW).get("/secrets/a")["fields"] == {"region": "eu"}
    weir.fails("serve", env={"WEIR_MASTER_KEY": OLD})


def test_a_lost_key_is_replaced_once_the_secrets_are_deleted(weir, serve):
    weir.ok("secret", "set", "a", "b=c")
    serve().stop()
    (weir.home / "master.key").unlink()
    weir.fails("state", "rotate-key")
    weir.ok("secret", "delete", "a")
    weir.ok("state", "rotate-key")
    weir.ok("secret", "set", "a", "b=c")
    assert serve().get("/secrets") == ["a"]


def test_a_restore_after_a_rotation_names_the_earlier_key(weir):
    weir.ok("secret", "set", "feed", "token=hunter2")
    weir.ok("state", "backup", "backup.db")
    weir.ok("state", "rotate-key")
    assert "master.key.previous" in weir.ok("state", "restore", "backup.db", "--yes")["warnings"][0]
    assert "master.key.previous" in weir.fails("secret", "set", "feed", "user=me")["fix"]
    with (weir.home / "master.key").open("a") as keys:
        keys.write((weir.home / "master.key.previous").read_text())
    assert weir.ok("state", "rotate-key")["secrets"] == 1


def test_a_server_that_cannot_open_every_secret_refuses_to_start(weir, serve):
    old, new = "A" * 43 + "=", "B" * 42 + "A="
    weir.ok("secret", "set", "b", "token=1", env={"WEIR_MASTER_KEY": old})
    weir.ok("secret", "set", "a", "token=2", env={"WEIR_MASTER_KEY": f"{new},{old}"})
    with pytest.raises(AssertionError, match="master key"):  # `rotate-key` was left out.
        serve(WEIR_MASTER_KEY=new)
