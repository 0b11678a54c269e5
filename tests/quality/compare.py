"""Runs two builds of Precfix on the same repositories, and prints what appeared and what vanished.

    compare.py OLD NEW REPO...

Each build mines the repositories together and checks each of them. The exit status is 1 if any
template or finding differs.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

Row = tuple[str, ...]


def json_lines(*command: str | Path) -> list[dict[str, object]]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{command[0]} {command[1]} failed: {done.stderr}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def results(program: Path, repositories: list[Path]) -> dict[str, set[Row]]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "templates.toml"
        json_lines(program, "mine", *repositories, "--out", file, "--cache", folder)
        listed = json_lines(program, "templates", "list", "--templates", file, "--format", "json")
        fields = ("id", "state", "confidence", "scope", "support", "title", "reason", "defect", "patch")
        templates = {tuple(str(each[field]) for field in fields) for each in listed}
        findings: set[Row] = set()
        for repository in repositories:
            check = ("check", "--repo", repository, "--head", "HEAD", "--templates", file)
            for each in json_lines(program, *check, "--format", "json"):
                place = f"{repository.name}/{each['path']}:{each['start_line']}"
                fields_shown = ("template", "title", "message", "replacement", "example", "fingerprint")
                findings.add((place, *(str(each[field]) for field in fields_shown)))
    return {"templates": templates, "findings": findings}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    args = parser.parse_args()
    old, new = (results(program.resolve(), args.repositories) for program in (args.old, args.new))
    for kind in old:
        vanished, appeared = old[kind] - new[kind], new[kind] - old[kind]
        for row in sorted(vanished | appeared):
            print("-" if row in vanished else "+", " | ".join(" ".join(cell.split()) for cell in row))
        same = len(old[kind] & new[kind])
        print(f"{kind}: {same} the same, {len(appeared)} appeared, {len(vanished)} vanished")
    sys.exit(old != new)


if __name__ == "__main__":
    main()
