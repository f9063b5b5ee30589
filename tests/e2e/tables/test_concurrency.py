"""Several processes writing one table."""

import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

WRITERS = 8


@pytest.fixture(params=["folder", "minio"])
def shared(request):
    """A pipeline whose store stays the same when its home is copied."""
    if request.param == "minio":
        return request.getfixturevalue("remote")
    t = request.getfixturevalue("t")
    t.weir.env["WEIR_STORE"] = str(t.folder.parent)
    return t


def copy_of_home(t, name):
    """Variables for a process that shares no lease with the others, so that they truly race."""
    home = t.weir.folder / f"home-{name}"
    shutil.copytree(t.weir.home, home, ignore=shutil.ignore_patterns("store"))
    return {"WEIR_HOME": str(home)}


def all_at_once(t, commands, envs):
    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(lambda command, env: t.weir.ok(*command, env=env), commands, envs))


def test_first_loads_from_one_home_all_land(shared):
    rows = [(n, "a") for n in range(WRITERS)]
    all_at_once(shared, [shared.command([row]) for row in rows], [{}] * WRITERS)
    shared.holds(rows)


def test_loads_with_one_key_land_once(t):
    command = t.command([(1, "a")], "--idempotency-key", "k")
    results = all_at_once(t, [command] * WRITERS, [{}] * WRITERS)
    assert len({result["runId"] for result in results}) == 1
    t.holds([(1, "a")])


def test_racing_appends_all_land(shared):
    rows = [(-1, "a")]
    shared.load(rows)
    envs = [copy_of_home(shared, n) for n in range(WRITERS)]
    for turn in range(3):
        new = [(n, f"turn {turn}") for n in range(WRITERS)]
        all_at_once(shared, [shared.command([row]) for row in new], envs)
        rows += new
    shared.holds(rows)
    assert not shared.strays()


@pytest.mark.parametrize(
    ("rival", "header", "expected"),
    [
        ([[(3, "c")]], "id,v", [(1, "new"), (2, "b"), (3, "c"), (4, "new")]),
        ([[(4, "rival")]], "id,v", [(1, "new"), (2, "b"), (4, "new")]),
        ([[(2, "rival")], "--key", "id"], "id,v", [(1, "new"), (2, "rival"), (4, "new")]),
        ([[(3, "c")], "--mode", "overwrite"], "id,v", [(1, "new"), (3, "c"), (4, "new")]),
        (
            [[(2, "b", 7)], "--key", "id"],
            "id,v,w",
            [(1, "new", None), (2, "b", 7), (4, "new", None)],
        ),
    ],
    ids=["other keys", "the same key", "the same file", "overwrite", "a new column"],
)
def test_an_overtaken_merge_acts_as_if_it_came_second(remote, proxy, rival, header, expected):
    remote.load([(1, "a"), (2, "b")])
    direct = copy_of_home(remote, "rival") | remote.bucket.s3.env
    command = remote.command(*rival, header=header)

    def overtake(request):
        remote.weir.ok(*command, env=direct)
        return proxy.forward(request)

    met = proxy.at_commit(overtake)
    remote.load([(1, "new"), (4, "new")], "--key", "id")
    assert met
    remote.holds(expected)
    assert not remote.strays()


def test_rivals_that_add_different_columns_keep_their_values_apart(remote, proxy):
    remote.load([(1, "a")])
    direct = copy_of_home(remote, "rival") | remote.bucket.s3.env
    command = remote.command([(2, "b", 20)], header="id,v,x")

    def overtake(request):
        remote.weir.ok(*command, env=direct)
        return proxy.forward(request)

    proxy.at_commit(overtake)
    remote.load([(3, "c", 30)], header="id,v,y")
    assert remote.rows() == Counter([(1, "a", None, None), (2, "b", 20, None), (3, "c", None, 30)])
