import json

import pytest

from agent import barman
from agent.errors import AgentError
from agent.fetch import choose_backup


@pytest.fixture
def backups(store, program):
    def entry(day, status, lsn, timeline):
        time = f"2027-01-0{day}T00:00:00+00:00"
        names = {"backup_id": f"day{day}", "backup_name": f"nightly-{day}", "status": status}
        span = {"begin_time_iso": time, "end_time_iso": time, "begin_xlog": lsn, "end_xlog": lsn}
        return names | span | {"timeline": timeline}

    listed = [entry(1, "DONE", "0/F000", 1), entry(2, "DONE", "A/1", 2), entry(3, "FAILED", "B/1", 2)]
    program("barman-cloud-backup-list", f"echo '{json.dumps({'backups_list': listed})}'")
    return barman.completed_backups(store)


@pytest.mark.parametrize(
    ("backup_id", "settings", "chosen"),
    [
        (None, {}, "day2"),
        ("nightly-1", {}, "day1"),
        (None, {"recovery_target_time": "2027-01-02 00:59:59.500000+01:00"}, "day1"),
        (None, {"recovery_target_lsn": "9/FFFFFFFF"}, "day1"),
        (None, {"recovery_target_lsn": "10/0"}, "day2"),
        (None, {"recovery_target_timeline": "1"}, "day1"),
    ],
)
def test_the_newest_completed_backup_before_the_target(backups, backup_id, settings, chosen):
    assert choose_backup(backups, {"backup_id": backup_id, "settings": settings}).id == chosen


def test_a_target_before_every_backup_is_an_error(backups):
    with pytest.raises(AgentError, match="no completed backup"):
        choose_backup(backups, {"backup_id": None, "settings": {"recovery_target_lsn": "0/1"}})
