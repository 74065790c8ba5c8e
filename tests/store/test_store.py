import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from playtroupe.model.errors import StoreError
from playtroupe.store.schema import MIGRATIONS, migrate
from playtroupe.store.store import Store
from tests.support import need

CRASH = ("--", "sh", "-c", "echo Hi; read l; kill -SEGV $$")


def database(project):
    return project.folder / ".playtroupe/store.sqlite"


def query(project, statement):
    with closing(sqlite3.connect(database(project))) as connection:
        return connection.execute(statement).fetchone()


def test_a_store_opened_by_many_at_once_is_in_wal_mode_at_the_newest_version(project):
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda _: Store(project.folder).close(), range(6)))
    assert query(project, "PRAGMA journal_mode") == ("wal",)
    assert query(project, "PRAGMA user_version") == (len(MIGRATIONS),)


def test_a_migration_is_all_or_nothing_and_keeps_the_rows(project):
    Store(project.folder).close()
    step = "ALTER TABLE aliases ADD COLUMN note TEXT"
    with closing(sqlite3.connect(database(project), isolation_level=None)) as connection:
        connection.execute("INSERT INTO aliases VALUES ('a', 'b')")
        with pytest.raises(sqlite3.OperationalError):
            migrate(connection, "store", (*MIGRATIONS, (step, "NONSENSE")))
        assert query(project, "SELECT * FROM aliases") == ("a", "b")
        migrate(connection, "store", (*MIGRATIONS, (step,)))
    assert query(project, "SELECT * FROM aliases") == ("a", "b", None)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda project: query(project, "PRAGMA user_version = 99"), "schema version 99"),
        (lambda project: query(project, "PRAGMA application_id = 1"), "not a Playtroupe store"),
        (lambda project: database(project).write_bytes(b"garbage " * 1000), "is damaged"),
    ],
    ids=["newer", "foreign", "damaged"],
)
def test_a_store_that_cannot_be_read_is_left_untouched(project, spoil, message):
    Store(project.folder).close()
    spoil(project)
    before = database(project).read_bytes()
    with pytest.raises(StoreError, match=message):
        Store(project.folder)
    assert database(project).read_bytes() == before


@pytest.mark.slow
def test_a_lost_replay_file_comes_back_and_plays_beside_a_damaged_store(project):
    (finding,) = project.run(*CRASH, actions=1).json["findings"]
    (project.folder / finding["replay"]).unlink()
    assert project.cli("findings").code == 0
    database(project).write_bytes(b"garbage " * 1000)
    assert project.cli("replay", finding["replay"]).code == 0
    assert project.run(*CRASH).code == 3


@pytest.mark.slow
def test_the_quota_trims_screens_and_keeps_the_finding(project):
    project.configure(command=CRASH[1:], limits={"artifacts_mb": 0})
    report = project.run(actions=1).json
    (finding,) = report["findings"]
    assert "screens" not in json.loads((project.folder / finding["replay"]).read_text())
    assert "Room ran short, so replays lost their recorded screens." in report["notes"]
    assert project.cli("replay", "--json", finding["id"]).json["reproduced"]


def test_on_a_full_disk_the_finding_is_still_stored(project):
    # A first run sets room aside. Then the disk fills, and another game crashes.
    script = """
        "$@" run --actions 1 --workers 1 -- sh -c 'echo Hi; cat' >&2
        cat /dev/zero > filler
        "$@" run --actions 1 --workers 1 -- sh -c 'echo Hi; read l; kill -SEGV $$' >&2
        "$@" findings --json
    """
    small_disk = ("--size", str(2 << 20), "--tmpfs", project.folder, "--chdir", project.folder)
    ran = project.cli(wrapper=(need("bwrap"), "--dev-bind", "/", "/", *small_disk, "sh", "-c", script, "sh"))
    assert "No space left" in ran.err
    assert [finding["status"] for finding in ran.json["findings"]] == ["verified"], ran.err


def test_an_io_error_on_a_disk_with_room_is_not_called_a_full_disk(tmp_path):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorcode, error.sqlite_errorname = sqlite3.SQLITE_IOERR_SHMMAP, "SQLITE_IOERR_SHMMAP"
    with closing(Store(tmp_path)) as store, pytest.raises(StoreError) as said, store.transaction():
        raise error
    assert "SQLITE_IOERR_SHMMAP" in said.value.cause and "full" not in str(said.value)
