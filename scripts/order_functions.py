#!/usr/bin/env python3
"""Writes startup.ld, which has the linker put the functions of a short run side by side.

Needs valgrind and nm, and an optimised Linux binary with its symbols:

    cargo rustc --release --bin pgkube -- -C strip=none
    scripts/order_functions.py target/release/pgkube
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A function is an everyday one if this many of the commands run it.
EVERYDAY = 4
# A module is named whole if this much of its code runs. That keeps the list short, and true through edits.
DENSE = 0.7
HEADER = "/* Made by scripts/order_functions.py. A pattern that no longer matches costs only time. */"

Command = list[str]


@dataclass(frozen=True, order=True)
class Function:
    symbol: str
    size: int

    @property
    def hashed_name(self) -> str:
        """It tells instances of a generic apart, until the compiler, the target or Cargo.lock changes."""
        return re.sub(r"(\.llvm)?\.[0-9]+$", "", self.symbol)

    @property
    def prefixes(self) -> list[str]:
        """From the crate's to the function's own, which lacks the hash."""
        name = re.sub(r"(?<=17h)[0-9a-f]{16}E$", "", self.hashed_name)
        if not name.startswith("_ZN"):
            return [name]
        ends = [len("_ZN")]
        while (length := re.match(r"[0-9]+", name[ends[-1] :])) and ends[-1] + len("17h") < len(name):
            ends.append(ends[-1] + length.end() + int(length[0]))
        return [*(name[:end] for end in ends[1:-1]), name]


def functions_of(binary: Path) -> set[Function]:
    """Those of Rust. The C libraries have no section for each function, or are compact already."""
    listing = subprocess.run(["nm", "--print-size", binary], check=True, capture_output=True, text=True).stdout
    rows = re.findall(r"^\w+ (\w+) [tT] (_(?:ZN|R)\S+|main)$", listing, re.MULTILINE)
    return {Function(symbol, int(size, 16)) for size, symbol in rows}


def symbols_run(binary: Path, command: Command) -> set[str]:
    with tempfile.NamedTemporaryFile("r") as profile:
        options = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile.name}"]
        run = subprocess.run(["valgrind", *options, binary, *command], cwd=ROOT, capture_output=True, check=False)
        if run.returncode not in (0, 1):
            raise SystemExit(f"{command} failed:\n{run.stderr.decode()}")
        return set(re.findall(r"^fn=([^'\s]+)", profile.read(), re.MULTILINE))


def share_run(functions: list[Function], ran: set[str]) -> float:
    return sum(each.size for each in functions if each.symbol in ran) / sum(each.size for each in functions)


def covering(functions: list[Function], ran: set[str], depth: int = 0) -> Iterator[str]:
    """The shortest prefixes that cover what ran and little else."""

    def prefix_of(function: Function) -> str:
        return function.prefixes[min(depth, len(function.prefixes) - 1)]

    for prefix, group in groupby(sorted(functions, key=prefix_of), prefix_of):
        members = list(group)
        share = share_run(members, ran)
        if share >= DENSE or (share > 0 and all(each.prefixes[-1] == prefix for each in members)):
            yield prefix
        elif share > 0:
            yield from covering(members, ran, depth + 1)


def commands() -> list[Command]:
    def on(verb: str, example: str, *more: str) -> Command:
        return [verb, "db", "-n", "prod", "-f", f"examples/{example}.yaml", *more]

    # The examples are short. These stand for a production release, in either layout.
    fuller = ["-f", "examples/poolers.yaml", "-f", "examples/databases.yaml", "-f", "examples/monitoring.yaml"]
    fuller += ["--set", "cluster.postgresql.pg_hba[0]=hostssl app app 192.168.0.0/16 scram-sha-256"]
    return [
        *(on("render", name, *fuller) for name in ["basic", "backup-s3", "helm-chart-values"] * EVERYDAY),
        *(on("render", path.stem) for path in sorted(ROOT.glob("examples/*.yaml"))),
        on("check", "faulty/values", "--set", "cluster.instances=three"),
        on("diff", "poolers", "--set", "cluster.instances=5", "--against", "git:HEAD"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary.resolve()
    functions = functions_of(binary)
    runs = [symbols_run(binary, command) for command in commands()]
    counts = Counter(symbol for run in runs for symbol in run)

    def rank(function: Function) -> tuple[int, list[bool], Function]:
        """The most used first, and together those that the same commands use."""
        return -counts[function.symbol], [function.symbol not in run for run in runs], function

    exact = [each.hashed_name for each in sorted(functions, key=rank) if counts[each.symbol]]
    # For a build with other hashes.
    fallback = covering(list(functions), {symbol for symbol, count in counts.items() if count >= EVERYDAY})
    patterns = [f"*(.text*.{name}*)" for name in dict.fromkeys([*exact, *fallback])]
    lines = [HEADER, "SECTIONS { .text.startup : {", *patterns, "} } INSERT BEFORE .text;", ""]
    (ROOT / "startup.ld").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
