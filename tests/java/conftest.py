"""A Trino server on loopback, whose Iceberg connector is Java's implementation."""

import itertools
import os
from collections import Counter
from pathlib import Path

import httpx
import pytest

from tests.support.servers import HOST, free_ports, serving


class Trino:
    def __init__(self, port):
        self.url = f"http://{HOST}:{port}"
        self._numbers = itertools.count()

    def rows(self, statement):
        with httpx.Client(headers={"X-Trino-User": "test"}, trust_env=False, timeout=120) as http:
            answer = http.post(f"{self.url}/v1/statement", content=statement).json()
            rows = answer.get("data", [])
            while "nextUri" in answer:
                answer = http.get(answer["nextUri"]).json()
                rows += answer.get("data", [])
        assert "error" not in answer, answer["error"]["message"]
        return Counter(map(tuple, rows))

    def is_ready(self):
        """The server answers some seconds before it offers to read a catalog's files."""
        try:
            self.rows("create schema if not exists iceberg.s")
            self.rows("create table if not exists iceberg.s.ready as select 1 as x")
            return bool(self.rows("select x from iceberg.s.ready"))
        except (httpx.HTTPError, ValueError, AssertionError):
            return False

    def select(self, pipeline, columns="*", rest=""):
        """From the newest version of a pipeline's table."""
        folder, file = pipeline.metadata_location().split("/metadata/")
        name = f"t{next(self._numbers)}"
        self.rows(f"call iceberg.system.register_table('s', '{name}', '{folder}', '{file}')")
        return self.rows(f"select {columns} from iceberg.s.{name} {rest}")


def write_settings(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))


@pytest.fixture(scope="session")
def trino(tmp_path_factory):
    prefix, folder = Path(os.environ["WEIR_TRINO"]), tmp_path_factory.mktemp("trino")
    plugin = next(prefix.glob("**/plugin/iceberg"))
    (folder / "plugin").mkdir()
    (folder / "plugin/iceberg").symlink_to(plugin)
    (port,) = free_ports(1)
    client = Trino(port)
    node = {"node.environment": "test", "node.bind-ip": HOST, "node.internal-address": HOST}
    server = {"coordinator": "true", "http-server.http.port": port, "discovery.uri": client.url}
    write_settings(folder / "etc/config.properties", node | server)
    catalog = {
        "connector.name": "iceberg",
        "iceberg.catalog.type": "TESTING_FILE_METASTORE",
        "hive.metastore.catalog.dir": f"file://{folder}/metastore",
        "iceberg.register-table-procedure.enabled": "true",
    }
    write_settings(folder / "etc/catalog/iceberg.properties", catalog)
    command = [
        prefix / "bin/java",
        *("-Xmx2G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"),
        *("-cp", f"{plugin.parents[1]}/lib/*", "-Dconfig=etc/config.properties"),
        "io.trino.server.TrinoServer",
    ]
    with serving(command, folder, client.is_ready):
        yield client
