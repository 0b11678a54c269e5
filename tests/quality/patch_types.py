"""Scores `precfix study` against labelled commits, or fits or cross-validates the weights of its bug signals."""

import argparse
import csv
import json
import math
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

BUG_LABELS = {"corrective", "bug"}
SHORT_ID = 12
FOLDS = 8

# F1 is best where the odds are a little under even.
LOG_ODDS = math.log(0.4 / 0.6)


@dataclass
class Row:
    repo: str
    label: str
    guess: str
    signals: list[str]

    @property
    def is_bug(self) -> bool:
        return self.label in BUG_LABELS


def run(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, check=True, capture_output=True, text=True).stdout


def reworded(clone: Path, commit: str, message: str) -> str:
    """The same change under another message."""
    who = ["-c", "user.name=study", "-c", "user.email=study@example.com"]
    return run("git", "-C", clone, *who, "commit-tree", commit + "^{tree}", "-p", commit + "^", text=message).strip()


def study(precfix: str, labels: Path, clones: Path, reword: bool) -> list[Row]:
    with labels.open(encoding="utf-8") as file:
        labelled = list(csv.DictReader(file))
    rows = []
    for repo in sorted({each["repo"] for each in labelled}):
        own = [each for each in labelled if each["repo"] == repo]
        original = clones / repo.split("/")[1]
        if not original.exists():
            print(f"left out: {len(own)} commits of {repo}, which has no clone")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            clone, listing = Path(scratch, "clone"), Path(scratch, "commits")
            run("git", "clone", "--bare", "--shared", original, clone)
            ids = [reworded(clone, each["commit"], each["message"]) if reword else each["commit"] for each in own]
            listing.write_text("\n".join(ids))
            lines = run(precfix, "study", clone, "--commits", listing, "--format", "json").splitlines()
        found = {patch["commit"][:SHORT_ID]: patch for patch in map(json.loads, lines)}
        if len(found) < len(set(ids)):
            print(f"left out: {len(set(ids)) - len(found)} commits that the clone of {repo} lacks")
        short = [commit[:SHORT_ID] for commit in ids]
        pairs = [(each, found[commit]) for each, commit in zip(own, short, strict=True) if commit in found]
        rows += [Row(repo, each["label"], patch["patch_type"], patch["signals"]) for each, patch in pairs]
    return rows


def figures(truths_and_guesses: list[tuple[bool, bool]]) -> str:
    hits = sum(truth and guess for truth, guess in truths_and_guesses)
    true, guessed = (sum(side) for side in zip(*truths_and_guesses, strict=True))
    return (
        f"{len(truths_and_guesses):4} commits, {true:3} true: precision {hits / max(guessed, 1):.2f}, "
        f"recall {hits / max(true, 1):.2f}, F1 {2 * hits / max(true + guessed, 1):.3f}"
    )


def fit(rows: list[Row]) -> dict[str, float]:
    """Logistic regression with a ridge, by gradient descent. The empty name is the intercept."""
    weights = dict.fromkeys(["", *sorted({name for row in rows for name in row.signals})], 0.0)
    alike = Counter((("", *row.signals), row.is_bug) for row in rows)
    for _ in range(600):
        gradient = {name: 1.5 * weight if name else 0.0 for name, weight in weights.items()}
        for (names, is_bug), count in alike.items():
            error = count * (1 / (1 + math.exp(-sum(weights[name] for name in names))) - is_bug)
            for name in names:
                gradient[name] += error
        weights = {name: weight - 2 * gradient[name] / len(rows) for name, weight in weights.items()}
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["score", "fit", "cross"])
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository")
    parser.add_argument("labels", type=Path, nargs="+", help="CSV files of repo, commit, label and, to reword, message")
    parser.add_argument("--held-out", nargs="*", default=[], help="repositories to score apart, and not to fit on")
    parser.add_argument("--reword", nargs="*", default=[], help="files whose own messages replace the commits'")
    parser.add_argument("--precfix", default="precfix")
    args = parser.parse_args()
    sets = {path: study(args.precfix, path, args.clones, path.name in args.reword) for path in args.labels}

    if args.action == "fit":
        weights = fit([row for rows in sets.values() for row in rows if row.repo not in args.held_out])
        print("threshold", round(10 * (LOG_ODDS - weights.pop(""))))
        print("\n".join(f"{name} {round(10 * weight)}" for name, weight in weights.items()))
        return
    if args.action == "cross":
        everything = [row for rows in sets.values() for row in rows]
        repos = sorted({row.repo for row in everything})
        fits: dict[str, dict[str, float]] = {}
        for fold in (repos[start::FOLDS] for start in range(FOLDS)):
            fits |= dict.fromkeys(fold, fit([row for row in everything if row.repo not in fold]))
        for path, rows in sets.items():
            odds = [sum(fits[row.repo].get(name, 0) for name in ["", *row.signals]) for row in rows]
            print(
                f"{path.name:14} bug",
                figures([(row.is_bug, each > LOG_ODDS) for row, each in zip(rows, odds, strict=True)]),
            )
        return
    for path, rows in sets.items():
        held_out = [row for row in rows if row.repo in args.held_out]
        for name, part in [(path.name, rows), ("  held out", held_out)]:
            if part:
                print(f"{name:14} bug", figures([(row.is_bug, row.guess == "bug") for row in part]))
        for kind in ["performance", "feature", "maintenance"]:
            if any(row.label == kind for row in rows):
                print(f"{kind:>18}", figures([(row.label == kind, row.guess == kind) for row in rows]))


if __name__ == "__main__":
    main()
