"""The useful rate: `draw` prints a blind sample to label, and `score` reads the labels.

A label is a JSON line such as {"item": 7, "label": "noise"}.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from replayed import Line, draw, read_lines

LABELS = ("defect", "improvement", "noise", "wrong")
USEFUL = LABELS[:2]
SAMPLE_SIZE = 100
PER_TEMPLATE = 5
# What a reader of the pull request would see, and nothing about scores or templates.
SHOWN = ("repo", "commit", "path", "start_line", "end_line", "comment")


def score(suggestions: list[Line], sample: list[Line], labels: list[Line]) -> str:
    by_item = {label["item"]: label["label"] for label in labels}
    unlabelled = [item for item in range(1, len(sample) + 1) if by_item.get(item) not in LABELS]
    if unlabelled:
        raise SystemExit(f"these items need one of the labels {LABELS}: {unlabelled}")

    verdicts: defaultdict[str, list[bool]] = defaultdict(list)
    for item, suggestion in enumerate(sample, 1):
        verdicts[suggestion["template"]].append(by_item[item] in USEFUL)
    said = Counter(suggestion["template"] for suggestion in suggestions)
    weighted = sum(said[template] * sum(each) / len(each) for template, each in verdicts.items())
    covered = sum(said[template] for template in verdicts)

    counts = Counter(by_item[item] for item in range(1, len(sample) + 1))
    return (
        f"{sum(counts[label] for label in USEFUL)} of {len(sample)} useful: "
        + ", ".join(f"{counts[label]} {label}" for label in LABELS)
        + f"\n{weighted / covered:.0%} weighted by how often each template comments"
        + f" (the sampled templates made {covered} of {len(suggestions)} suggestions)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("draw", "score"))
    parser.add_argument("replay", type=Path, help="the output of `precfix replay --format json`")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--labels", type=Path, help="for `score`")
    args = parser.parse_args()

    suggestions = read_lines(args.replay)
    sample = draw(suggestions, args.seed, SAMPLE_SIZE, PER_TEMPLATE)
    if args.action == "draw":
        for item, suggestion in enumerate(sample, 1):
            print(json.dumps({"item": item} | {field: suggestion[field] for field in SHOWN}))
    elif args.labels and sample:
        print(score(suggestions, sample, read_lines(args.labels)))
    else:
        parser.error("`score` needs --labels, and a replay with suggestions in it")


if __name__ == "__main__":
    main()
