import json
import sys

import pytest

from agent import archive_claim, data_directory, paths, restore_wal
from agent.__main__ import main
from agent.errors import AgentError
from agent.restore_wal import Outcome, classify

NAME = "000000010000000000000007"
ABSENT = f"ERROR: WAL file {NAME} for server db-cluster does not exist"


def test_only_barmans_word_on_the_file_itself_means_absent():
    assert classify(NAME, 1, ABSENT) is Outcome.ABSENT
    assert classify(NAME, 1, "ERROR: Bucket vault does not exist") is Outcome.UNKNOWN
    assert classify(NAME, 1, "ModuleNotFoundError: No module named 'boto3'") is Outcome.UNKNOWN
    assert classify(NAME, 4, "Could not connect to the endpoint URL") is Outcome.UNKNOWN


@pytest.mark.parametrize("purpose", ["recovery", "standby"])
def test_a_restore_waits_for_the_store(purpose, store, program, tmp_path, monkeypatch):
    for file in (paths.PLAN, paths.STANDBY_PLAN):
        file.write_text(json.dumps({"source": {"store": store, "connection": None}}))
    # No answer, then nothing and half of the file with a status of success, then all of it.
    whole = bytes(32) + (1024).to_bytes(4, sys.byteorder) + bytes(988)
    for call, content in ((2, b""), (3, whole[:512]), (4, whole)):
        (tmp_path / f"call-{call}").write_bytes(content)
    program("barman-cloud-wal-restore", f'cd {tmp_path}; echo >> calls; cp call-$(wc -l < calls) "$4" || exit 4')
    monkeypatch.setattr(restore_wal, "RETRY_SECONDS", 0)
    with pytest.raises(SystemExit) as exit:
        main(["restore-wal", purpose, NAME, str(tmp_path / "target")])
    assert (exit.value.code, (tmp_path / "target").read_bytes()) == (0, whole)


def test_a_crash_of_the_agent_is_not_taken_for_the_end_of_the_wal():
    assert main(["restore-wal", "recovery", NAME, "target"]) > 125


@pytest.fixture
def uploaded(store, program, tmp_path):
    paths.PLAN.write_text(json.dumps({"archive": {"store": store | {"parallel": 2}, "wal_options": []}}))
    log = tmp_path / "uploaded"
    log.touch()
    program("barman-cloud-wal-archive", f'basename "$3" >> {log}')
    return lambda: sorted(log.read_text().split())


def test_nothing_goes_to_an_archive_that_is_not_claimed(uploaded):
    paths.ARCHIVE_CLAIM.write_text("s3://vault/another")
    assert (main(["archive-wal", NAME]), uploaded()) == (1, [])


def test_a_used_archive_is_claimed_only_by_the_volume_that_used_it(store, program, monkeypatch):
    archive = {"store": store, "must_be_unused": True}
    program("barman-cloud-check-wal-archive", "exit 1")
    monkeypatch.setattr(archive_claim.kube, "annotate", lambda *_: None)
    with pytest.raises(AgentError, match="another cluster"):
        archive_claim.claim(archive)
    paths.ARCHIVED_TO.write_text("s3://vault/db-cluster")
    archive_claim.claim(archive)
    assert paths.ARCHIVE_CLAIM.read_text() == "s3://vault/db-cluster"


def test_an_unfinished_bootstrap_leaves_the_archive_empty_and_keeps_its_history(uploaded):
    data_directory.begin()
    assert (main(["archive-wal", NAME]), main(["archive-wal", "00000002.history"]), uploaded()) == (0, 1, [])


def test_files_archived_ahead_are_marked_done(uploaded, tmp_path):
    paths.ARCHIVE_CLAIM.write_text("s3://vault/db-cluster")
    status = tmp_path / "pg_wal/archive_status"
    status.mkdir(parents=True)
    for name in "123":
        (status / f"{name}.ready").touch()
    assert (main(["archive-wal", f"{tmp_path}/pg_wal/1"]), uploaded()) == (0, ["1", "2"])
    assert sorted(path.name for path in status.iterdir()) == ["1.ready", "2.done", "3.ready"]
