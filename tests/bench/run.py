"""Times Precfix beside git, PyDriller, ast-grep and Semgrep. docs/performance.md has the method."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RULES = 3000
# A peer is stopped when it has taken this many times as long as Precfix.
PATIENCE = 12
# A child's peak memory starts at its parent's, so a small process stands between.
METER = """import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print([status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
"""
PYDRILLER = """import sys, pydriller
for commit in pydriller.Repository(sys.argv[1], only_no_merge=True).traverse_commits():
    for file in commit.modified_files:
        if file.filename.endswith(".java"):
            file.diff
"""


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def timed(*command: str | Path, limit: int = 3600, cwd: Path | None = None) -> Cost:
    """A command that is stopped at the limit has cost at least that."""
    measured = subprocess.run(
        [sys.executable, "-c", METER, "timeout", str(limit), *command], capture_output=True, cwd=cwd, check=True
    )
    status, seconds, kilobytes = json.loads(measured.stdout)
    if status not in (0, 1, 124):
        raise SystemExit(f"{command[0]} failed: {measured.stderr.decode()[-2000:]}")
    return Cost(seconds, kilobytes / 1024)


def output(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, check=True, capture_output=True, text=True, errors="replace").stdout


def git_log(repos: list[Path]) -> float:
    return sum(timed("git", "-C", repo, "log", "--no-merges", "-p", "--", "*.java").seconds for repo in repos)


@dataclass
class Bench:
    corpora: list[Path]
    tree: Path
    small: Path
    work: Path
    precfix: Path
    probe: Path

    def repos(self) -> list[Path]:
        return [repo for corpus in self.corpora for repo in sorted(corpus.iterdir())]

    def ask(self, *arguments: str | Path, text: str = "") -> Any:  # noqa: ANN401
        return json.loads(output(self.probe, *arguments, text=text))

    def mined(self, name: str, cache: str, *arguments: str | Path) -> Cost:
        return timed(
            self.precfix,
            "mine",
            *arguments,
            "--cache",
            self.work / cache,
            "--out",
            self.work / f"{name}.toml",
        )

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def mine(self) -> None:
        """Cold, and again after one real commit to the repository with the most of them."""
        self.fresh("cache")
        for corpus in self.corpora:
            name, repos = corpus.name, sorted(corpus.iterdir())
            largest = max(repos, key=lambda repo: int(output("git", "-C", repo, "rev-list", "--count", "HEAD")))
            behind = self.fresh("behind")
            output("git", "clone", "--bare", "--shared", largest, behind)
            output(
                "git",
                "-C",
                behind,
                "remote",
                "set-url",
                "origin",
                output("git", "-C", largest, "remote", "get-url", "origin").strip(),
            )
            last = output(
                "git", "-C", behind, "log", "-1", "--first-parent", "--format=%H", "--", "*/main/*.java"
            ).strip()
            given = [behind if repo == largest else repo for repo in repos]

            git = git_log(repos)
            output("git", "-C", behind, "update-ref", "HEAD", last + "^")
            cold = self.mined("cold", "cache", *given)
            output("git", "-C", behind, "update-ref", "HEAD", last)
            again = self.mined(name, "cache", *given)
            # Going back is incremental too, and has a cold run to compare with.
            output("git", "-C", behind, "update-ref", "HEAD", last + "^")
            self.mined("back", "cache", *given)
            same = (self.work / "back.toml").read_bytes() == (self.work / "cold.toml").read_bytes()
            paper = self.mined("paper", "cache", corpus, "--profile", "paper")
            print(f"{name}: git log -p {git:.1f} s; cold {cold} ({cold.seconds / git:.2f} x)")
            print(f"{name}: paper {paper} ({paper.seconds / git:.2f} x)")
            print(f"{name}: one commit more {again} ({again.seconds / cold.seconds:.1%}); same file: {same}")
        git, driller = git_log([self.small]), timed(sys.executable, "-c", PYDRILLER, self.small)
        print(f"{self.small.name}: git log -p {git:.1f} s; PyDriller {driller} ({driller.seconds / git:.1f} x)")

    def speaking(self) -> Path:
        """The 3,000 mined templates that ast-grep can express and that have the fewest standing matches."""
        blocks = {}
        for corpus in self.corpora:
            for block in (self.work / f"{corpus.name}.toml").read_text().split("\n[[templates]]\n")[1:]:
                # The peers' rules have no scope either.
                unscoped = re.sub(r"(?s)\[templates\.scope\].*?\n\n", "", block)
                blocks[block.split('"')[1]] = re.sub(r"(?m)^state = .*$", 'state = "active"', unscoped, count=1)
        file = self.work / "speaking.toml"

        def write(ids: list[str]) -> None:
            file.write_text("\n[[templates]]\n".join(["version = 1", *(blocks[each] for each in ids)]))

        write(list(blocks))
        rules = output(self.precfix, "templates", "export", "--templates", file, "--to", "ast-grep")
        ids = re.findall(r'(?m)^id: "?(\w+)', rules)
        ids.sort(key=lambda each: int(re.findall(r"left_alone = (\d+)", blocks[each])[0]))
        write(ids[:RULES])
        print(f"{len(ids[:RULES])} templates speak")
        return file

    def check(self) -> None:
        templates, tree = self.speaking(), self.fresh("tree")
        output("git", "clone", "--shared", "--no-checkout", self.tree, tree)
        paths = output("git", "-C", tree, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
        wanted = [path for path in paths if path.endswith((".java", "pom.xml", ".gradle"))]
        output("git", "-C", tree, "checkout", "HEAD", "--pathspec-from-file=-", text="\n".join(wanted))
        files = [str(path) for path in tree.rglob("*.java")]
        parsing = self.ask("parse", text="\n".join(files))["seconds"]
        ours = timed(self.precfix, "check", tree, "--templates", templates, "--jobs", "1", "--format", "json")
        print(f"check of {len(files)} files: {ours}; parsing alone {parsing:.1f} s ({ours.seconds / parsing:.2f} x)")
        export = [str(self.precfix), "templates", "export", "--templates", str(templates), "--to"]
        # ast-grep reads only so many rules from one file.
        rules, folder = output(*export, "ast-grep").split("\n---\n"), self.fresh("rules")
        folder.mkdir()
        for start in range(0, len(rules), 200):
            (folder / f"{start}.yml").write_text("\n---\n".join(rules[start : start + 200]))
        (self.work / "sgconfig.yml").write_text("ruleDirs: [rules]")
        (self.work / "semgrep.yml").write_text(output(*export, "semgrep"))
        offline = ["--metrics=off", "--disable-version-check", "--oss-only"]
        for command in [
            ["ast-grep", "scan", "--threads=1", "--json=stream", "--no-ignore=parent", "--config=../sgconfig.yml"],
            ["semgrep", "scan", "--jobs=1", "--json", "--no-git-ignore", *offline, "--config=../semgrep.yml"],
        ]:
            limit = round(PATIENCE * ours.seconds)
            theirs = timed(*command, ".", limit=limit, cwd=tree)
            stopped = ", stopped" * (theirs.seconds >= limit)
            print(f"{command[0]}: {theirs}{stopped} ({theirs.seconds / ours.seconds:.1f} x ours)")

    def review(self) -> None:
        log = output("git", "-C", self.tree, "log", "--no-merges", "--format=%x00%H", "--name-only", "--", "*.java")
        commits = [lines for lines in map(str.split, log.split("\0")) if 8 <= len(lines) - 1 <= 12][:300]
        times = self.ask("review", self.tree, self.speaking(), text="\n".join(map(" ".join, reversed(commits))))

        def percentile(values: list[float], share: float) -> float:
            return 1000 * sorted(values)[int(share * (len(values) - 1))]

        for share in [0.5, 0.99]:
            review, parse = (percentile([row[column] for row in times], share) for column in (0, 1))
            print(
                f"{len(times)} reviews, {share:.0%}: {review:.0f} ms; parsing {parse:.0f} ms ({review / parse:.2f} x)"
            )

    def cluster(self) -> None:
        inputs = [self.work / "cache", *self.repos()]
        found = self.ask("neighbours", "20000", *inputs)
        for name in ["simhash", "ours"]:
            (seconds, kept), (raw, true) = found[name], found["none"]
            print(f"{name} filter: {1 - seconds / raw:.1%} of {raw:.0f} s saved, {kept / true:.1%} of {true} kept")
        for count in ["100000", "1000000"]:
            with subprocess.Popen([self.probe, "cluster", count, *inputs], stdout=subprocess.PIPE) as process:
                usage = os.wait4(process.pid, 0)[2]
                print(f"clustering {count}: {json.loads(process.communicate()[0])}, {usage.ru_maxrss / 1024:.0f} MB")

    def scale(self) -> None:
        """Copies of one history in which every name that is not the JDK's differs, so no two edits are one."""
        jdk = set(re.findall(rb"\w+", (ROOT / "miner/src/java/resolve/jdk.txt").read_bytes()))
        stream = subprocess.run(
            ["git", "-C", self.small, "fast-export", "HEAD"], check=True, capture_output=True
        ).stdout
        pieces = re.split(rb"\b([A-Za-z][a-z]+[A-Z][A-Za-z]*[a-z])\b", stream)
        copies = [self.fresh(f"copy{number}") for number in range(10)]
        for number, copy in enumerate(copies):
            # The stream states lengths, so a name keeps its own.
            names = {name: name[:1] + b"%d" % number + name[2:] for name in set(pieces[1::2]) - jdk}
            output("git", "init", "--bare", copy)
            varied = b"".join(names.get(piece, piece) for piece in pieces)
            subprocess.run(["git", "-C", copy, "fast-import", "--quiet"], input=varied, check=True)
            output(
                "git",
                "-C",
                copy,
                "symbolic-ref",
                "HEAD",
                output("git", "-C", copy, "for-each-ref", "--format=%(refname)").strip(),
            )
            output("git", "-C", copy, "repack", "-adfq")
        one, ten = (self.mined("scale", self.fresh("scale").name, *copies[:count]) for count in (1, 10))
        print(f"1 repository: {one}; 10: {ten} ({ten.seconds / one.seconds:.1f} x)")

    def size(self) -> None:
        """Files of 60 methods and of ten times that, with a finding in each fifth method."""
        templates, costs = self.work / "trim.toml", []
        fields = ["id = 'a'", "title = 'a'", "state = 'active'", "patch_type = 'bug'", "confidence = 1.0"]
        rule = "rule = { defect = '$1.trim()', patch = '$1.strip()' }"
        templates.write_text("\n".join(["version = 1", "[[templates]]", *fields, rule]))
        for methods in [60, 600]:
            tree = self.fresh("size")
            # Else it would be an ignored folder of this repository.
            output("git", "init", tree)
            calls = enumerate(["trim", "intern", "intern", "intern", "intern"] * (methods // 5))
            body = "".join(f"  String f{n}(String s) {{\n    log({n});\n    return s.{f}();\n  }}\n" for n, f in calls)
            for number in range(200):
                (tree / f"A{number}.java").write_text(f"class A{number} {{\n{body}}}\n")
            costs.append(timed(self.precfix, "check", tree, "--templates", templates, "--jobs", "1"))
        print(f"60 methods a file: {costs[0]}; 600: {costs[1]} ({costs[1].seconds / costs[0].seconds:.1f} x)")


PARTS: list[Callable[[Bench], None]] = [
    Bench.mine,
    Bench.check,
    Bench.review,
    Bench.cluster,
    Bench.scale,
    Bench.size,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="folders of clones, one for each organization")
    parser.add_argument("--tree", type=Path, required=True, help="the repository to check and review")
    parser.add_argument("--small", type=Path, required=True, help="the repository to multiply, and for PyDriller")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=[part.__name__ for part in PARTS],
        help="the others need `mine` to have run once",
    )
    args = parser.parse_args()

    subprocess.run(
        [
            "cargo",
            "build",
            "--release",
            "--locked",
            "--bins",
            "--example=bench",
            "--features=precfix-miner/bench",
        ],
        cwd=ROOT,
        check=True,
    )
    work, built = ROOT / "target/bench", ROOT / "target/release"
    work.mkdir(exist_ok=True)
    bench = Bench(
        [each.resolve() for each in args.corpora],
        args.tree.resolve(),
        args.small.resolve(),
        work,
        built / "precfix",
        built / "examples/bench",
    )
    for part in PARTS:
        if not args.only or part.__name__ in args.only:
            part(bench)


if __name__ == "__main__":
    main()
