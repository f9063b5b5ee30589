"""The warehouse reads files in Azure and Google Cloud as it does those in S3."""

import pytest


@pytest.mark.parametrize("root", ["abfss://landing@lake.dfs.core.windows.net", "gs://landing"])
def test_a_folder_is_loaded_once(zone, ws, loader, root):
    ws.grant(loader, "READ FILES", ws.add_external_location("other", root))
    zone.declare()
    for row in (1, 2):
        ws.add_file(f"{root}/orders/{row}.csv", f"id,note\n{row},a\n".encode())
        zone.pulls(at=[f"{root}/orders"])
    assert zone.ids() == [1, 2]
