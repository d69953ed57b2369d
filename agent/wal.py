"""Positions in the WAL, timelines, and the files that hold them."""

import sys
from pathlib import Path
from typing import NamedTuple

from . import paths, postgres

SEGMENT_SIZE_OFFSET = 32  # of xlp_seg_size, in the header of a segment's first page

HEAD = """
SELECT pg_walfile_name(lsn), lsn::text, pg_size_bytes(current_setting('wal_segment_size'))
FROM pg_current_wal_flush_lsn() AS lsn
"""


class Timeline(NamedTuple):
    id: int
    start: int
    end: int


class History(NamedTuple):
    """The way by which the primary's WAL got to where it is."""

    timelines: list[Timeline]
    segment_size: int

    @classmethod
    def of_primary(cls) -> "History":
        [(file, head, segment_size)] = postgres.query(postgres.local(), HEAD)
        current = int(file[:8], 16)
        text = (paths.PG_WAL / f"{current:08X}.history").read_text() if current > 1 else ""
        return cls.parse(text, current, position(head), segment_size)

    @classmethod
    def parse(cls, text: str, current: int, head: int, segment_size: int) -> "History":
        lines = [line.split() for line in text.splitlines() if line[:1].isdigit()]
        ends = [*((int(line[0]), position(line[1])) for line in lines), (current, head)]
        starts = [0, *(end for _, end in ends)]
        return cls([Timeline(id, start, end) for (id, end), start in zip(ends, starts, strict=False)], segment_size)

    def passes(self, timeline: int, lsn: int) -> bool:
        """False for what a former primary wrote after the point at which it was replaced."""
        return any(it.id == timeline and lsn <= it.end for it in self.timelines)

    def segments_from(self, lsn: int) -> list[str]:
        """The complete files that a recovery reads. One in which timelines part is read from the later."""
        size, per_log = self.segment_size, 2**32 // self.segment_size
        return [
            f"{it.id:08X}{number // per_log:08X}{number % per_log:08X}"
            for it in self.timelines
            for number in range(max(it.start, lsn) // size, it.end // size)
        ]

    def oldest_kept(self) -> int:
        """The position from which a replica can still stream."""
        names = (file.name for file in paths.PG_WAL.glob("?" * 24))
        return min((int(name[8:16], 16) << 32) + int(name[16:], 16) * self.segment_size for name in names)


def is_whole_segment(file: Path) -> bool:
    with file.open("rb") as segment:
        segment.seek(SEGMENT_SIZE_OFFSET)
        size = int.from_bytes(segment.read(4), sys.byteorder)
    return 0 < size == file.stat().st_size


def position(lsn: str) -> int:
    high, low = lsn.split("/")
    return int(high, 16) << 32 | int(low, 16)
