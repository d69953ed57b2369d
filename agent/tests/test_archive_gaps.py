from datetime import datetime, timezone

import pytest

from agent import barman, paths
from agent.archive_gaps import mend
from agent.barman import Backup
from agent.wal import History, position

# Timeline 2 was abandoned, and 3 began and ended within one segment.
HISTORY = History.parse("1\t0/FF000100\tno target\n\n3\t0/FF000200\tno target\n", 4, position("1/1000028"), 2**24)
SEGMENTS = [
    "0000000100000000000000FD",
    "0000000100000000000000FE",
    "0000000400000000000000FF",
    "000000040000000100000000",
]


def backup(timeline=1, end="0/FD000100"):
    now = datetime.now(timezone.utc)
    return Backup("id", None, timeline, now, now, position("0/FD000028"), position(end))


@pytest.fixture
def archive(monkeypatch):
    paths.ARCHIVE_STATUS.mkdir(parents=True)
    names = set(SEGMENTS)
    monkeypatch.setattr(barman, "archived", lambda *_: names)
    return names


def test_a_recovery_reads_each_complete_segment_from_the_last_timeline_in_it():
    assert HISTORY.segments_from(position("0/FD000028")) == SEGMENTS
    large = History.parse("", 1, position("1/40000000"), 2**30)
    assert large.segments_from(position("0/C0000028")) == ["000000010000000000000003", "000000010000000100000000"]


def test_a_backup_off_the_primarys_history_is_cut_off(store, archive):
    assert mend(store, backup(), HISTORY)
    assert not mend(store, backup(end="0/FF000108"), HISTORY)
    assert not mend(store, backup(timeline=2), HISTORY)


def test_what_is_still_there_is_archived_again(store, archive):
    archive.remove(SEGMENTS[1])
    for name in (*SEGMENTS, "00000004.history"):
        (paths.PG_WAL / name).touch()
        (paths.ARCHIVE_STATUS / f"{name}.done").touch()
    assert mend(store, backup(), HISTORY)
    assert {status.stem for status in paths.ARCHIVE_STATUS.glob("*.ready")} == {SEGMENTS[1], "00000004.history"}
    assert len(list(paths.ARCHIVE_STATUS.glob("*.done"))) == 3


def test_what_is_gone_is_a_gap_and_what_waits_is_none(store, archive):
    archive.remove(SEGMENTS[3])
    assert not mend(store, backup(), HISTORY)
    (paths.ARCHIVE_STATUS / f"{SEGMENTS[3]}.ready").touch()
    assert mend(store, backup(), HISTORY)
