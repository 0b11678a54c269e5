"""Reads the output of `precfix replay --format json`, and draws samples from it."""

import json
import random
from collections import Counter
from pathlib import Path
from typing import Any

Line = dict[str, Any]


def read_lines(path: Path) -> list[Line]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def draw(suggestions: list[Line], seed: int, size: int, per_template: int) -> list[Line]:
    """A random sample in which no template is loud enough to hide the others."""
    shuffled = random.Random(seed).sample(suggestions, len(suggestions))
    taken: Counter[str] = Counter()
    sample = []
    for suggestion in shuffled:
        taken[suggestion["template"]] += 1
        if taken[suggestion["template"]] <= per_template:
            sample.append(suggestion)
    return sample[:size]
