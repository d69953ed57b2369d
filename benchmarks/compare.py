#!/usr/bin/env python3
"""Times pgkube's commands beside Helm's in one run, and prints a Markdown table.

Needs hyperfine, GNU time, helm, helmfile and kubectl on PATH, and PyYAML.
"""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import inputs

TURNS = 20
TURN_SECONDS = 0.25


@dataclass
class Job:
    name: str
    arguments: str
    peer_name: str = ""
    peer: str = ""
    exit_code: int = 0
    prepare: str = ""


def times(command: str, prepare: str = "", runs: int = 0) -> list[float]:
    """Without `runs`, it runs for three seconds or three times, whichever is longer."""
    report = Path("timing.json")
    options = ["--shell=none", "--ignore-failure", "--warmup=1", f"--export-json={report}"]
    options += [f"--runs={runs}" if runs else "--min-runs=3"]
    options += [f"--prepare={prepare}"] if prepare else []
    subprocess.run(["hyperfine", *options, command], check=True, capture_output=True)
    return [float(seconds) for seconds in json.loads(report.read_text())["results"][0]["times"]]


def side_by_side(*commands: str) -> list[float]:
    """The median of each. Short commands take turns, so that a slow spell of the machine falls on both."""
    first = [median(times(command)) for command in commands]
    if max(first) > TURN_SECONDS * 2:
        return first
    samples: list[list[float]] = [[] for _ in commands]
    for _ in range(TURNS):
        for command, seconds, own in zip(commands, first, samples, strict=True):
            own += times(command, runs=max(2, round(TURN_SECONDS / seconds)))
    return [median(own) for own in samples]


def peak_megabytes(command: str, exit_code: int) -> float:
    """Also makes sure that the command does its job, so that no early failure is timed."""
    timed = ["time", "--format=%M", "--output=memory.txt", *shlex.split(command)]
    run = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    if run.returncode != exit_code:
        raise SystemExit(f"{command} exited with {run.returncode}:\n{run.stderr[-2000:]}")
    return int(Path("memory.txt").read_text().split()[-1]) / 1024


def shell(script: str) -> str:
    return shlex.join(["sh", "-c", script])


def offline_jobs(pgkube: Path, chart: Path) -> Iterator[Job]:
    def release(name: str, values: inputs.Values) -> str:
        return f"db -n prod -f {inputs.write(Path(f'{name}.yaml'), values)}"

    def beside_template(name: str, source: str) -> Job:
        return Job(name, f"render {source}", "`helm template`", f"helm template {source} {chart} --skip-tests")

    one, large = release("one", inputs.typical()), release("large", inputs.large(1000))
    yield beside_template("render one release", one)
    yield Job("render one release", f"render {one}", "an empty process", "true")
    yield Job("render one release as a StatefulSet", f"render {one} --set target=statefulset")
    yield Job("check one release", f"check {one}")
    faulty = release("faulty", inputs.faulty())
    yield Job(
        "check one release with 4 errors", f"check {faulty}", "`helm lint`", f"helm lint {chart} -f faulty.yaml", 1
    )
    yield beside_template("render 1,000 roles, 1,000 databases, 200 poolers", large)
    yield Job("render ten times that", f"render {release('larger', inputs.large(10_000))}")
    yield Job("check 1,000 misspelt keys", f"check {release('misspelt', inputs.large(1000, 'ownr'))}", exit_code=1)

    for name, source in [("one", one), ("large", large)]:
        subprocess.run(f"{pgkube} render {source} > {name}.rendered.yaml", shell=True, check=True)
    yield Job("check the manifests of one release", "check one.rendered.yaml")
    yield Job("check 1,200 manifests", "check large.rendered.yaml")
    for name, file, source in [("one release", "one", one), ("1,200 objects", "large", large)]:
        changed = f"{source} --set cluster.instances=7"
        yield Job(f"offline diff of {name}", f"diff {changed} --against {file}.rendered.yaml", exit_code=1)
    yield Job("migrate one release", "migrate one.yaml")
    yield Job("migrate 1,000 roles, 1,000 databases, 200 poolers", "migrate large.yaml")

    # Last, since `check FILE` looks through the whole folder for the releases that read the file.
    inputs.write_fleet(Path("fleet"), 1000, "prod")
    yield Job("check a folder of 1,000 releases", "check fleet")
    yield Job("check one values file among them", "check fleet/db7.yaml")
    inputs.write_helmfile(Path("fleet"), chart)
    yield Job("check them, also listed in a helmfile with a local chart", "check fleet")
    helmfile = "helmfile template --file fleet/helmfile.yaml --skip-deps --skip-tests"
    yield Job("render 1,000 releases", "render fleet/pgkube.yaml", "`helmfile template`", helmfile)


def live_jobs(pgkube: Path, chart: Path) -> Iterator[Job]:
    """Each tool is compared with objects that it deployed itself, of which the Cluster has changed."""
    ours, helms = (f"benchmark-{uuid.uuid4().hex[:8]}" for _ in range(2))
    for namespace in (ours, helms):
        needed = json.dumps(inputs.prerequisites(namespace))
        subprocess.run(["kubectl", "apply", "-f", "-"], input=needed, text=True, check=True, capture_output=True)
    inputs.write_fleet(Path("before"), 100, ours)
    inputs.write_fleet(Path("after"), 100, ours, more_instances=1)
    inputs.write(Path("before/db.yaml"), inputs.typical())
    inputs.write(Path("after/db.yaml"), inputs.typical() | {"cluster": inputs.typical()["cluster"] | {"instances": 7}})

    def helm(names: str, folder: str, verb: str) -> str:
        template = f"helm template $name {chart} -n {helms} -f {folder}/$name.yaml --skip-tests"
        return f"for name in {names}; do {template} | kubectl {verb} -f -; done"

    def deploy(source: str, names: str) -> None:
        by_pgkube = f"{pgkube} render {source.format('before')} | kubectl apply --server-side -f -"
        for script in (by_pgkube, helm(names, "before", "apply")):
            subprocess.run(script, shell=True, check=True, capture_output=True)

    def diff(name: str, source: str, names: str) -> Job:
        peer = shell(helm(names, "after", "diff"))
        return Job(
            f"live diff of {name}", f"diff {source.format('after')}", "`helm template \\| kubectl diff`", peer, 1
        )

    def apply(name: str, source: str) -> Job:
        there, back = (f"apply --adopt {source.format(folder)}" for folder in ("after", "before"))
        return Job(f"apply a change to {name}", there, prepare=f"{pgkube} {back}")

    one, fleet = f"db -n {ours} -f {{}}/db.yaml", "{}/pgkube.yaml"
    names = " ".join(f"db{number}" for number in range(100))
    deploy(one, "db")
    yield diff("one release", one, "db")
    deploy(fleet, names)
    yield diff("one release, with 100 others in its namespace", one, "db")
    yield diff("100 releases", fleet, names)
    yield apply("one release, with 100 others in its namespace", one)
    yield apply("100 releases", fleet)


def in_words(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def row(pgkube: Path, job: Job) -> str:
    command = f"{pgkube} {job.arguments}"
    memory = peak_megabytes(command, job.exit_code)
    beside = ["", "", ""]
    if job.peer:
        peak_megabytes(job.peer, job.exit_code)
        seconds, theirs = side_by_side(command, job.peer)
        ratio = f"{theirs / seconds:.1f}x faster" if theirs > seconds else f"{seconds / theirs:.1f}x slower"
        beside = [job.peer_name, in_words(theirs), ratio]
    else:
        seconds = median(times(command, job.prepare))
    cells = [job.name, in_words(seconds), f"{memory:.0f} MB", *beside]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", type=Path, required=True, help="the folder of the `cluster` chart 0.8.1")
    parser.add_argument("--pgkube", type=Path, default=Path("target/release/pgkube"))
    parser.add_argument(
        "--kubeconfig", type=Path, help="adds the live jobs: a throwaway cluster with the CRDs and no operator"
    )
    parser.add_argument("--only", default="", help="only the jobs with this text in their name")
    options = parser.parse_args()
    pgkube, chart = options.pgkube.resolve(), options.chart.resolve()
    # Never the user's own cluster.
    os.environ["KUBECONFIG"] = str(options.kubeconfig.resolve()) if options.kubeconfig else os.devnull
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Job | pgkube | Memory | Beside | Its time | Ratio |\n| --- | --: | --: | --- | --: | --: |")
        for jobs in [offline_jobs, live_jobs] if options.kubeconfig else [offline_jobs]:
            for job in jobs(pgkube, chart):
                if options.only in job.name:
                    print(row(pgkube, job), flush=True)


if __name__ == "__main__":
    main()
