"""Mines an organization on a Spark cluster, to the same bytes as `precfix mine`.

Every machine needs `precfix`, and must reach the repositories and the folder of the shards.
Running it again resumes: a shard that is up to date is not made a second time.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from pyspark import SparkContext

# What `precfix` ends with when it refuses its input. Spark tries any other failure again.
REFUSED = 2


def on_each(context: SparkContext, repositories: list[str], command: list[str]) -> list[str]:
    """Runs a stage with a task for each repository, and returns those for which it worked."""

    def run(repository: str) -> tuple[int, str]:
        done = subprocess.run([*command, "--", repository], capture_output=True, text=True, check=False)
        if done.returncode not in (0, REFUSED):
            raise RuntimeError(f"precfix ended with {done.returncode}: {done.stderr}")
        return done.returncode, done.stderr

    results = context.parallelize(repositories, max(len(repositories), 1)).map(run).collect()
    sys.stderr.writelines(said for _, said in results)
    return [repository for repository, (status, _) in zip(repositories, results, strict=True) if status == 0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="a file with a git URL or a path on each line")
    parser.add_argument("--shards", required=True, help="a folder that every machine reaches by this path")
    parser.add_argument("--out", default="precfix-templates.toml", help="where the driver writes the templates")
    parser.add_argument("--precfix", default="precfix", help="the program, on every machine")
    parser.add_argument("--cache", help="a folder on each machine for mirrors and finished work")
    parser.add_argument("--extract", nargs=argparse.REMAINDER, default=[], help="further flags for `shard extract`")
    args = parser.parse_args()
    lines = map(str.strip, args.repositories.read_text(encoding="utf-8-sig").splitlines())
    repositories = list(dict.fromkeys(line for line in lines if line and not line.startswith("#")))

    def stage(name: str, *flags: str) -> list[str]:
        return [
            args.precfix,
            "shard",
            name,
            "--shards",
            args.shards,
            *(["--cache", args.cache] if args.cache else []),
            *flags,
        ]

    with SparkContext(appName="precfix mine") as context:
        threads = ["--jobs", context.getConf().get("spark.task.cpus", "1")]
        extracted = on_each(context, repositories, stage("extract", *threads, *args.extract))
        if status := subprocess.call(stage("rules")):
            return status
        on_each(context, extracted, stage("count", *threads))
    return subprocess.call(stage("merge", "--out", args.out))


if __name__ == "__main__":
    sys.exit(main())
