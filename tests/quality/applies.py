"""Applies the fixes that `precfix check` offers to a project that compiles, and asks javac what changed.

A sample is applied one at a time, and then all together with `--fix`. No patch may add an error, or
make a call that it does not rewrite bind to another method. The work is done in a clone of `HEAD`.
Method references are not compared, because `javap -c` does not show what they bind to.
"""

import argparse
import difflib
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

from compiles import javac
from replayed import Line, draw, read_lines

SAMPLE_SIZE = 10
PER_TEMPLATE = 2
CONSTRUCTOR = '."<init>"'


class Call(NamedTuple):
    line: int
    target: str  # As javap writes it: `java/util/List.remove:(I)Ljava/lang/Object;`

    def spelling(self) -> tuple[str, int]:
        """The name and the number of arguments, which is all that the source says of the target."""
        method, descriptor = self.target.split(":")
        name = re.split(r"[./$]", method.removesuffix(CONSTRUCTOR))[-1]
        return name, len(re.findall(r"L[^;]+;|[A-Z]", descriptor.partition(")")[0]))

    def qualified(self) -> bytes:
        """How a static call is written: `Objects.hashCode`."""
        return re.split(r"[/$]", self.target.partition(":")[0])[-1].encode()


def run(*command: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode not in statuses:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def calls(folder: Path, classes: list[Path]) -> dict[Path, set[Call]]:
    """The calls in these class files, under the package folder and name of their source."""
    classes = [each for each in classes if (folder / each).exists()]
    found: dict[Path, set[Call]] = defaultdict(set)
    if not classes:
        return found
    listing = run("javap", "-J-XX:TieredStopAtLevel=1", "-c", "-p", "-l", *(folder / each for each in classes))
    for file, text in zip(classes, re.split(r'(?m)^Compiled from "', listing)[1:], strict=True):
        source = file.with_name(text.partition('"')[0])
        for code in re.split(r"(?m)^    Code:$", text)[1:]:
            starts = [(int(start), int(line)) for line, start in re.findall(r"(?m)^ +line (\d+): (\d+)$", code)]
            for offset, target in re.findall(r"(?m)^ +(\d+): invoke.*?// (?:Interface)?Method (\S+)$", code):
                _, line = max((each for each in starts if each[0] <= int(offset)), default=(0, 0))
                found[source].add(Call(line, target))
    return found


def statements(source: bytes) -> tuple[list[bytes], list[int]]:
    """The text in runs of lines that end a statement, and the number of lines before each run.

    javac's line for a call can be any line of its statement. Indentation is dropped, as a wrap changes it.
    """
    lines = [line.strip() for line in source.splitlines()]
    bounds = [0, *(number for number, line in enumerate(lines, 1) if line.endswith((b";", b"{", b"}", b"*/")))]
    bounds.append(len(lines))
    return [b" ".join(lines[start:end]) for start, end in pairwise(bounds)], bounds


def rebound(old: bytes, new: bytes, before: set[Call], after: set[Call]) -> tuple[list[str], int]:
    """The calls of one file that no patch rewrote, and that now bind differently.

    Where a patch makes another class, the same method of that class is only counted. After
    `new StringBuffer()` becomes `new StringBuilder()`, each `append` has to follow.
    """
    (old_runs, old_bounds), (new_runs, new_bounds) = statements(old), statements(new)
    faults, followed = [], 0
    swaps: set[tuple[str, str]] = set()
    for tag, first, last, new_first, new_last in difflib.SequenceMatcher(None, old_runs, new_runs, False).get_opcodes():
        start, end = old_bounds[first], old_bounds[last]
        new_start, new_end = new_bounds[new_first], new_bounds[new_last]
        was = {call for call in before if start < call.line <= end}
        now = {Call(call.line - new_start + start, call.target) for call in after if new_start < call.line <= new_end}
        if tag != "equal":
            # A patch moves calls between its lines.
            was, now = ({Call(start + 1, call.target) for call in each} for each in (was, now))
            swaps.update(product(constructed(was - now), constructed(now - was)))
        gone, came = was - now, now - was
        for call, (old_class, new_class) in product(sorted(gone), sorted(swaps)):
            twin = Call(call.line, call.target.replace(old_class, new_class))
            if CONSTRUCTOR not in call.target and call.target.startswith(f"{old_class}.") and twin in came:
                gone, came, followed = gone - {call}, came - {twin}, followed + 1
        if tag == "equal":
            faults += [f"{call.line}: no longer calls {call.target}" for call in sorted(gone)]
            faults += [f"{call.line}: now calls {call.target}" for call in sorted(came)]
        else:
            # In a patched statement, a call that is still spelled the same is one around the patch,
            # unless the patch wrote another class before it.
            old_text, new_text = b"".join(old_runs[first:last]), b"".join(new_runs[new_first:new_last])
            came = {call for call in came if new_text.count(call.qualified()) <= old_text.count(call.qualified())}
            pairs = product(sorted(gone), sorted(came))
            faults += [f"{a.line}: {a.target} became {b.target}" for a, b in pairs if a.spelling() == b.spelling()]
    return faults, followed


def constructed(found: set[Call]) -> set[str]:
    return {call.target.partition(CONSTRUCTOR)[0] for call in found if CONSTRUCTOR in call.target}


def press(source: bytes, suggestion: Line, encoding: str) -> bytes:
    """The file with the suggestion's lines replaced, and no import added."""
    button = suggestion["replacement"]
    # The JSON has the replacement that needs imports. A comment's button has those names in full.
    for imported in suggestion["imports"]:
        name = imported.removeprefix("static ")
        button = re.sub(rf"(?<![\w.]){re.escape(name.rpartition('.')[2])}\b", name, button)
    lines = source.split(b"\n")
    lines[suggestion["start_line"] - 1 : suggestion["end_line"]] = [button.encode(encoding)]
    return b"\n".join(lines)


@dataclass
class Project:
    sources: dict[Path, bytes]  # As they were before any patch.
    classes: Path  # Compiled from those.
    class_path: str
    encoding: str

    def compile(self, files: list[Path], out: Path) -> list[str]:
        out.mkdir(exist_ok=True)
        output = javac("-encoding", self.encoding, "-cp", f"{self.classes}:{self.class_path}", "-d", out, *files)
        errors = re.findall(r"(?m)^.*compiler\.err\..*", output)
        if not errors and not any(out.iterdir()):
            sys.exit(f"javac wrote nothing:\n{output}")
        return errors

    def judge(self, subject: str, files: list[Path]) -> bool:
        """Prints what is wrong with these files as they are now, and returns whether nothing is."""
        with tempfile.TemporaryDirectory() as name:
            out = Path(name)
            if errors := self.compile(files, out):
                print(f"{subject}: {len(errors)} errors", *errors, sep="\n    ", flush=True)
                return False
            old, new = (
                {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.class")}
                for folder in (self.classes, out)
            )
            # A patch can renumber anonymous classes, so a class is read with all that it contains.
            changed = {outermost(file) for file in new if new[file] != old.get(file)}
            classes = sorted(file for file in {*old, *new} if outermost(file) in changed)
            before, after = calls(self.classes, classes), calls(out, classes)
        faults, followed = [], 0
        for source in sorted({*before, *after}):
            file = next(each for each in files if each.match(str(source)))
            found, count = rebound(self.sources[file], file.read_bytes(), before[source], after[source])
            faults += [f"{source}:{fault}" for fault in found]
            followed += count
        counts = f"{sum(map(len, before.values()))} calls compared, {followed} follow a new class, {len(faults)} faults"
        print(f"{subject}: no errors, {counts}", *faults, sep="\n    ", flush=True)
        return not faults


def outermost(class_file: Path) -> Path:
    return class_file.with_name(class_file.stem.partition("$")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the precfix program")
    parser.add_argument("checkout", type=Path)
    parser.add_argument("folders", nargs="+", help="the source folders, from the checkout's root")
    parser.add_argument("--class-path", default="")
    parser.add_argument("--encoding", default="UTF-8")
    parser.add_argument("--templates", type=Path, help="by default, they are learned from the checkout")
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        clone, found = work / "clone", work / "found.jsonl"
        run("git", "clone", "--quiet", "--shared", args.checkout, clone)
        folders = [clone / folder for folder in args.folders]
        files = sorted(file for folder in folders for file in folder.rglob("*.java"))
        project = Project({file: file.read_bytes() for file in files}, work / "classes", args.class_path, args.encoding)
        if errors := project.compile(files, project.classes):
            sys.exit("\n".join(["The project must compile before it is patched:", *errors]))

        templates = ["--templates", args.templates] if args.templates else []
        check = [args.program.resolve(), "check", *folders, "--cache", work / "cache", *templates]
        found.write_text(run(*check, "--format", "json", statuses=(0, 1)), encoding="utf-8")
        suggestions = read_lines(found)
        offered = [each for each in suggestions if each["replacement"] is not None]
        print(f"{len(files)} files, {len(suggestions)} suggestions, {len(offered)} with a fix", flush=True)
        if not offered:
            sys.exit("There is nothing to apply.")

        clean = []
        for suggestion in draw(offered, args.seed, SAMPLE_SIZE, PER_TEMPLATE):
            file = clone / suggestion["path"]
            file.write_bytes(press(project.sources[file], suggestion, args.encoding))
            subject = f"{file.name}:{suggestion['start_line']} {suggestion['title']}"
            clean.append(project.judge(subject, [file]))
            file.write_bytes(project.sources[file])

        run(*check, "--fix", statuses=(0, 1))
        patched = sum(file.read_bytes() != source for file, source in project.sources.items())
        if not patched:
            sys.exit("--fix changed nothing.")
        clean.append(project.judge(f"--fix in {patched} files", files))
    sys.exit(0 if all(clean) else 1)


if __name__ == "__main__":
    main()
