"""Scores `precfix trace` against known fixes, and the security templates that come of them."""

import argparse
import csv
import json
import subprocess
import tempfile
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import mean
from typing import Any


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    # `check` ends with 1 when it has suggestions.
    if result.returncode not in (0, 1):
        raise SystemExit(result.stderr)
    return result.stdout


def lines(*command: str | Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in run(*command, "--format", "json").splitlines()]


def sources(data: Path) -> list[str | Path]:
    return ["--advisories", data / "advisories", "--links", data / "links.csv"]


def score(precfix: str, clones: Path, data: Path, verbose: bool) -> None:
    """Commits of one group are equivalent, so any of them counts, and only once."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    repos = {}
    with (data / "truth.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            groups[row["cve"]][row["commit"]] = row["group"]
            repos[row["cve"]] = row["repo"]
    for mode in ["balanced", "precise", "complete"]:
        found: dict[str, set[str]] = defaultdict(set)
        for line in lines(precfix, "trace", clones, *sources(data), "--mode", mode):
            found[line["advisory"]].add(line["commit"])
        answered = {}
        for cve, truth in groups.items():
            hit, wrong = (
                len({truth[each] for each in found[cve] if each in truth}),
                len(found[cve] - set(truth)),
            )
            wanted = len(set(truth.values()))
            if found[cve]:
                answered[cve] = (hit / (hit + wrong), hit / wanted, 2 * hit / (hit + wrong + wanted))
            if verbose and (wrong or hit < wanted):
                print(f"  {mode} {cve} {repos[cve]}: {hit} of {wanted}, {wrong} wrong")
        f1 = {cve: answered[cve][2] if cve in answered else 0 for cve in groups}
        precision, recall, _ = map(mean, zip(*answered.values(), strict=True))
        print(f"{mode}: {len(answered)} of {len(groups)} answered, precision {precision:.3f}, recall {recall:.3f}")
        others = mean(value for cve, value in f1.items() if "jackson-databind" not in repos[cve])
        print(f"  F1 over all {mean(f1.values()):.3f}, without jackson-databind {others:.3f}")


def changes_java(clone: Path, commit: str) -> bool:
    paths = run("git", "-C", clone, "diff", "--name-only", commit + "^", commit).splitlines()
    return any(path.endswith(".java") and "/test/" not in path for path in paths)


def revert(clone: Path, commit: str) -> str:
    who = ["-c", "user.name=trace", "-c", "user.email=trace@example.com"]
    return run("git", "-C", clone, *who, "commit-tree", commit + "^^{tree}", "-p", commit, "-m", "Revert").strip()


def guard(precfix: str, clones: Path, data: Path, verbose: bool) -> None:
    """Reverts each traced fix, and reviews every commit since a repository's first fix."""
    tried: dict[str, list[bool]] = defaultdict(list)
    for original in sorted(clones.iterdir()):
        with tempfile.TemporaryDirectory() as scratch:
            clone, file = Path(scratch, "clone"), Path(scratch, "templates.toml")
            run("git", "clone", "--bare", "--shared", original, clone)
            run(precfix, "mine", original, *sources(data), "--out", file)
            fixes = lines(precfix, "trace", original, *sources(data))
            for fix in (each for each in fixes if changes_java(clone, each["commit"])):
                change = ["--base", fix["commit"], "--head", revert(clone, fix["commit"])]
                said = lines(precfix, "check", "--repo", clone, "--templates", file, *change)
                tried[fix["advisory"]].append(any(fix["advisory"] in each.get("advisories", []) for each in said))
                if verbose and not tried[fix["advisory"]][-1]:
                    print("  not flagged:", fix["advisory"], fix["commit"][:10], "(a guess)" * fix["is_guess"])

            fixed = {fix["advisory"]: fix["date"] for fix in sorted(fixes, key=lambda fix: fix["date"], reverse=True)}
            since = str(date.fromisoformat(min(fixed.values())) + timedelta(days=1))
            dates = dict(map(str.split, run("git", "-C", clone, "log", "--no-merges", "--format=%H %cs").splitlines()))
            replayed = lines(precfix, "replay", original, "--templates", file, "--since", since)
            # An alarm before the fix is about the commit that wrote the flaw.
            alarms = [each for each in replayed if "advisories" in each]
            alarms = [
                each for each in alarms if dates[each["commit"]] >= min(map(fixed.__getitem__, each["advisories"]))
            ]
            later = sum(day >= since for day in dates.values())
            print(f"{original.name}: alarms on {len({each['commit'] for each in alarms})} of {later} later commits")
            for each in alarms:
                print(f"  {each['commit'][:10]} {each['path'].split('/')[-1]}:{each['start_line']} {each['title']}")
    first, every = sum(flags[0] for flags in tried.values()), sum(map(all, tried.values()))
    print(f"Of {len(tried)} advisories, reverting the best fix is flagged for {first}, and every fix for {every}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["score", "guard"])
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository, with all branches")
    parser.add_argument("data", type=Path, help="a folder with advisories/, links.csv and truth.csv")
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    parser.add_argument("--precfix", default="precfix")
    args = parser.parse_args()
    (score if args.action == "score" else guard)(args.precfix, args.clones, args.data, args.verbose)


if __name__ == "__main__":
    main()
