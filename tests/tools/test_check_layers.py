import pytest

from tools.check_layers import main, problems


@pytest.fixture
def src(tmp_path):
    return tmp_path / "src"


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("base/text.cpp", "base/text.h"),
        ("model/schema.h", "base/result.h"),
        ("cli/load.cpp", "iceberg/table/scan.h"),
        ("main.cpp", "cli/cli.h"),
        ("iceberg/table/scan.cpp", "iceberg/catalog/catalog.h"),
        ("iceberg/catalog/path.cpp", "iceberg/format/metadata.h"),
        ("iceberg/table/scan_test.cpp", "iceberg/test_tables.h"),
        ("base/text_test.cpp", "testing/matchers.h"),
        ("storage/test_store.h", "testing/matchers.h"),
        ("pipeline/test_runs.cpp", "state/test_database.h"),
        ("testing/matchers.cpp", "testing/matchers.h"),
        ("testing/batches.h", "model/schema.h"),
    ],
)
def test_allowed_include(src, source, header):
    write(src / source, f'#include <vector>\n#include "{header}"\n')
    assert list(problems(src)) == []


@pytest.mark.parametrize(
    ("source", "header", "reason"),
    [
        ("base/text.cpp", "model/schema.h", "base/ (row 1) may not include model/ (row 2)"),
        ("net/http.cpp", "state/database.h", "net/ (row 3) may not include state/ (row 3)"),
        ("net/http_test.cpp", "storage/test_store.h", "may not include storage/"),
        ("iceberg/format/avro.h", "iceberg/catalog/rest.h", "may not include iceberg/catalog/"),
        ("iceberg/catalog/rest.h", "iceberg/table/scan.h", "may not include iceberg/table/"),
        ("api/load.cpp", "testing/matchers.h", "only tests"),
        ("main.cpp", "testing/matchers.h", "only tests"),
        ("state/database.cpp", "state/test_database.h", "only tests"),
        ("testing/server.h", "net/http.h", "may include only base/ and model/"),
        ("base/text.cpp", "text.h", "name the header from src/"),
        ("base/text.cpp", "base/../cli/cli.h", "name the header from src/"),
        ("cli/cli.cpp", "extras/thing.h", "name the header from src/"),
    ],
)
def test_refused_include(src, source, header, reason):
    write(src / source, f'#include <vector>\n  #  include "{header}"\n')
    (problem,) = problems(src)
    assert problem.startswith(f"src/{source}:2: {header}: ")
    assert reason in problem


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("extras/thing.h", "src/extras is in no layer"),
        ("stray.cpp", "src/stray.cpp is in no layer"),
        ("iceberg/stray.h", "belong in one of its subfolders"),
        ("iceberg/extras/thing.h", "belong in one of its subfolders"),
    ],
)
def test_misplaced_file(src, source, reason):
    write(src / source)
    (problem,) = problems(src)
    assert reason in problem


def test_angle_brackets_do_not_hide_a_project_header(src):
    write(src / "net/http.h")
    write(src / "base/text.cpp", "#include <net/if.h>\n#include <net/http.h>\n")
    (problem,) = problems(src)
    assert problem.startswith("src/base/text.cpp:2: ")


def test_exit_status(src, capsys):
    assert main([str(src)]) == 1
    write(src / "base/text.cpp", '// #include "cli/cli.h"\n')
    assert main([str(src)]) == 0
    write(src / "base/text.cpp", '#include "cli/cli.h"\n')
    assert main([str(src)]) == 1
    assert "src/base/text.cpp:1" in capsys.readouterr().out
