"""Times Precfix beside git and PMD. docs/performance.md has the method."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PMD_RULES = "category/java/errorprone.xml,category/java/multithreading.xml"
COMMITS = 15
# A child's peak memory starts at its parent's, so a small process stands between.
METER = """import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print([status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
"""
METHOD = """\
  int f{n}(String s, int k) {{
    String t = find(s, k);
    if (t == null) {{
      return f{previous}(s, k + 1);
    }}
    count += k;
    return t.length();
  }}
"""
FIND = "  private int count;\n  String find(String s, int k) { return k > count ? null : s; }\n"


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def timed(*command: str | Path, cwd: Path | None = None) -> Cost:
    measured = subprocess.run([sys.executable, "-c", METER, *command], capture_output=True, cwd=cwd, check=True)
    status, seconds, kilobytes = json.loads(measured.stdout)
    if status not in (0, 1):
        raise SystemExit(f"{command[0]} failed: {measured.stderr.decode()[-2000:]}")
    return Cost(seconds, kilobytes / 1024)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, errors="replace").stdout


def git_log(repos: list[Path]) -> float:
    return sum(timed("git", "-C", repo, "log", "--no-merges", "-p", "--", "*.java").seconds for repo in repos)


@dataclass
class Bench:
    corpora: list[Path]
    tree: Path
    hundred: Path
    pulls_of: Path
    pmd: str
    work: Path
    built: Path

    @property
    def precfix(self) -> Path:
        return self.built / "precfix"

    @property
    def probe(self) -> Path:
        return self.built / "examples/bench"

    def repos(self) -> list[Path]:
        return [repo for corpus in self.corpora for repo in sorted(corpus.iterdir())]

    def ask(self, *arguments: str | Path) -> Any:  # noqa: ANN401
        return json.loads(output(self.probe, *arguments))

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
            print(f"{name}: git log -p {git:.1f} s; cold {cold} ({cold.seconds / git:.2f} x)")
            print(f"{name}: one commit more {again} ({again.seconds / cold.seconds:.1%}); same file: {same}")

    def checkout(self) -> Path:
        tree = self.fresh("tree")
        output("git", "clone", "--shared", self.tree, tree)
        origin = output("git", "-C", self.tree, "remote", "get-url", "origin").strip()
        output("git", "-C", tree, "remote", "set-url", "origin", origin)
        return tree

    def check(self) -> None:
        tree = self.checkout()
        self.mined("tree", "cache", tree)
        options = ["--no-cache", "--no-progress", "--no-fail-on-violation", "--no-fail-on-error", "--threads", "1C"]
        pmd = timed(self.pmd, "check", "--dir", tree, "--rulesets", PMD_RULES, *options)
        print(f"{self.tree.name}, {len(list(tree.rglob('*.java')))} files: PMD {pmd}")
        for source in [["--templates", str(self.work / "tree.toml")], ["--no-history"]]:
            ours = timed(self.precfix, "check", tree, *source)
            print(f"check {source[0]}: {ours} (1/{pmd.seconds / ours.seconds:.1f})")

    def hook(self) -> None:
        """A run of commits, each with a new method in another shipped file."""
        tree, ours, theirs = self.checkout(), [], []
        environment = os.environ | {"XDG_CACHE_HOME": str(self.fresh("hook"))}

        def seconds(*command: str | Path) -> float:
            start = time.perf_counter()
            done = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True)
            if done.returncode > 1:
                raise SystemExit(done.stderr)
            return time.perf_counter() - start

        files = sorted(tree.glob("**/main/**/*Impl.java"))
        for number, file in enumerate(files[:: len(files) // (COMMITS + 1)][: COMMITS + 1]):
            text = file.read_text().rstrip().removesuffix("}")
            file.write_text(
                f"{text}\n    int width{number}(String s) {{\n        return s.trim().length();\n    }}\n}}\n"
            )
            output("git", "-C", tree, "add", file)
            # Git reads again each file that is as new as its index.
            time.sleep(1.1)
            seconds("git", "status")
            theirs.append(seconds("git", "status"))
            ours.append(seconds(self.precfix, "check", "--staged"))
            output(
                "git", "-C", tree, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "Add"
            )
        hook, status = statistics.median(ours[1:]), statistics.median(theirs[1:])
        print(f"check --staged: {1000 * hook:.0f} ms; git status {1000 * status:.0f} ms ({hook / status:.1f} x)")
        print(f"check --staged: first run {ours[0]:.1f} s; slowest later one {1000 * max(ours[1:]):.0f} ms")

    def installation(self) -> None:
        program = self.built / "examples/installation"
        found = output(program, self.hundred, "--precfix", self.precfix, "--pulls-of", self.pulls_of)
        print(f"installation: {found.strip()}")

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

    def size(self) -> None:
        """One file that is nearly as large as is read, and one a tenth of its size."""

        def methods(tenths: int) -> str:
            count = int(1.9 * 2**20) * tenths // 10 // len(METHOD.format(n=10000, previous=10000))
            return FIND + "".join(METHOD.format(n=n, previous=max(n - 1, 10000)) for n in range(10000, 10000 + count))

        def fields(tenths: int) -> str:
            return "".join(f"  private int f{n};\n" if n % 2 else f'  String f{n} = "";\n' for n in range(800 * tenths))

        for members in [methods, fields]:
            costs = []
            for tenths in [1, 10]:
                tree = self.fresh("size")
                # Else it would be an ignored folder of this repository.
                output("git", "init", tree)
                (tree / "A.java").write_text(f"class A {{\n{members(tenths)}}}\n")
                costs.append(timed(self.precfix, "check", tree, "--no-history"))
            print(f"{members.__name__}: {costs[1]}; a tenth {costs[0]} ({costs[1].seconds / costs[0].seconds:.1f} x)")


PARTS: list[Callable[[Bench], None]] = [
    Bench.mine,
    Bench.check,
    Bench.hook,
    Bench.size,
    Bench.installation,
    Bench.cluster,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="folders of clones, one for each organization")
    parser.add_argument("--tree", type=Path, required=True, help="the repository to check")
    parser.add_argument("--hundred", type=Path, required=True, help="a folder of the clones in installation.txt")
    parser.add_argument("--pulls-of", type=Path, required=True, help="the repository whose commits the App reviews")
    parser.add_argument("--pmd", default="pmd", help="PMD's launcher")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=[part.__name__ for part in PARTS],
        help="`cluster` is quicker once `mine` has run",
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
            "--example=installation",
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
        args.hundred.resolve(),
        args.pulls_of.resolve(),
        args.pmd,
        work,
        built,
    )
    for part in PARTS:
        if not args.only or part.__name__ in args.only:
            part(bench)


if __name__ == "__main__":
    main()
