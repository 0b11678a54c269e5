"""Has `precfix check --fix` patch generated Java, which must then still compile and print the same.

It needs a JDK of version 17 or later, and the program from `cargo build --workspace`.
"""

import argparse
import difflib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import sources
from rules import MARKS, template_file

PRECFIX = Path(os.environ.get("PRECFIX", Path(__file__).resolve().parents[2] / "target/debug/precfix"))
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
CLASSES, METHODS = 16, 10
# One run makes one patch on a line, so the second patches the first's results and what lay inside them.
ROUNDS = 2
# Offering nothing would be safe too.
LEAST_PER_TEMPLATE, LEAST_IN_ALL = 2, 250


def run(*command: str | Path, cwd: Path, statuses: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode not in statuses:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def behaviour(folder: Path, classes: Path) -> list[str]:
    options = [f"-J{option}" for option in QUICK_START]
    run("javac", *options, "-nowarn", "-proc:none", "-d", classes, *sorted(folder.glob("*.java")), cwd=folder)
    return run("java", *QUICK_START, "-cp", classes, "yard.Main", cwd=folder).splitlines()


def method_text(files: dict[str, str], name: str) -> list[str]:
    owner, method = name.split(".")
    return files[owner].split(f" {method}()")[1].split("\n    }\n")[0].splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed

    old = sources(seed, CLASSES, METHODS)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        repo, templates = work / "yard", work / "templates.toml"
        folder = repo / "src/main/java/yard"
        folder.mkdir(parents=True)
        templates.write_text(template_file())
        for owner, text in old.items():
            (folder / f"{owner}.java").write_text(text)
        run("git", "init", "--quiet", cwd=repo)
        run("git", "add", "--all", cwd=repo)

        before = behaviour(folder, work / "before")
        for _ in range(ROUNDS):
            options = ("--templates", str(templates), "--cache", str(work / "cache"))
            run(PRECFIX.resolve(), "check", "--fix", *options, cwd=repo, statuses=(0, 1))
        new = {owner: (folder / f"{owner}.java").read_text() for owner in old}
        after = behaviour(folder, work / "after")

    failures = []
    for was, now in zip(before, after, strict=True):
        if was != now:
            method = was.split()[0]
            diff = difflib.unified_diff(method_text(old, method), method_text(new, method), lineterm="", n=1)
            failures.append("\n".join([f"before: {was}", f"after:  {now}", *diff]))
    applied = {mark: sum(abs(new[owner].count(mark) - old[owner].count(mark)) for owner in old) for mark in MARKS}
    failures += [f"only {count} patches of `{mark}`" for mark, count in applied.items() if count < LEAST_PER_TEMPLATE]
    total = sum(applied.values())
    if total < LEAST_IN_ALL:
        failures.append(f"only {total} patches in all")
    if failures:
        sys.exit("\n\n".join([*failures, f"{len(failures)} failures with seed {seed}"]))
    print(f"seed {seed}: {len(before)} methods print the same after {total} patches")


if __name__ == "__main__":
    main()
