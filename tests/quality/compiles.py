"""Applies replayed suggestions and asks javac: do they all parse, and does a sample compile?

Dependencies are not fetched, so a file has errors to begin with. A suggestion applies cleanly
when it adds none.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from replayed import Line, draw, read_lines

SAMPLE_SIZE = 50
PER_TEMPLATE = 5
JAVAC = ["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-Xmaxerrs", "100000", "-nowarn"]


def git(clones: Path, suggestion: Line, *arguments: str) -> bytes:
    # Replay names a repository by its origin, in lower case.
    name = suggestion["repo"].rsplit("/", 1)[-1].lower()
    clone = next(each for each in clones.iterdir() if each.name.lower().removesuffix(".git") == name)
    return subprocess.run(["git", "-C", clone, *arguments], check=True, capture_output=True).stdout


def patched(clones: Path, suggestion: Line) -> str:
    """The file with the replacement and its imports."""
    source = git(clones, suggestion, "show", f"{suggestion['commit']}:{suggestion['path']}")
    lines = source.decode(errors="replace").split("\n")
    lines[suggestion["start_line"] - 1 : suggestion["end_line"]] = [suggestion["replacement"]]
    imports = "".join(f"import {name};" for name in suggestion["imports"])
    package = r"(?m)^\s*package [\w.]+;|\A(?![\s\S]*^\s*package )"
    return re.sub(package, lambda found: found[0] + imports, "\n".join(lines), count=1)


def javac(*arguments: str | Path) -> str:
    command = [*JAVAC, "-encoding", "UTF-8", "-XDrawDiagnostics", *arguments]
    return subprocess.run(command, check=False, capture_output=True, text=True).stderr


def errors(output: str, file: Path) -> Counter[str]:
    """The file's diagnostics without their positions, which a patch moves."""
    found = re.findall(rf"(?m)^{re.escape(file.name)}:\d+:\d+: (compiler\.err\..*)", output)
    return Counter(re.sub(r"@\d+|captureof: \d+|captured\.type: \d+", "", each) for each in found)


def parses(clones: Path, suggestions: list[Line]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"Patched{number}.java") for number in range(len(suggestions))]
        for file, suggestion in zip(files, suggestions, strict=True):
            file.write_text(patched(clones, suggestion), encoding="utf-8")
        stop = ("-XDshould-stop.ifError=PARSE", "-XDshould-stop.ifNoError=PARSE")
        output = javac(*stop, *files)
        return sum(not errors(output, file) for file in files)


def new_errors(clones: Path, suggestion: Line) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        sources = git(clones, suggestion, "archive", suggestion["commit"], "*.java")
        subprocess.run(["tar", "-xC", folder, "--exclude=module-info.java"], input=sources, check=True)
        file = Path(folder, suggestion["path"])
        roots = [root for root in Path(folder).glob("**/src/*/java") if root.parent.name == "main"]
        own = [parent for parent in file.parents if parent.name == "java"][-1:]
        options = ("-implicit:none", "-d", folder, "-sourcepath", ":".join(map(str, own + roots)))
        before = errors(javac(*options, file), file)
        file.write_text(patched(clones, suggestion), encoding="utf-8")
        return errors(javac(*options, file), file) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replay", type=Path, help="the output of `precfix replay --format json`")
    parser.add_argument("clones", type=Path, help="the folder of repositories that was replayed")
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()

    suggestions = [line for line in read_lines(args.replay) if line["replacement"] is not None]
    print(f"{parses(args.clones, suggestions)} of {len(suggestions)} replacements parse", flush=True)
    sample = draw(suggestions, args.seed, SAMPLE_SIZE, PER_TEMPLATE)
    clean = 0
    for suggestion in sample:
        added = new_errors(args.clones, suggestion)
        clean += not added
        for error in added:
            print(f"{suggestion['commit'][:10]} {suggestion['path']}: {error}", flush=True)
    print(f"{clean} of {len(sample)} apply cleanly")


if __name__ == "__main__":
    main()
