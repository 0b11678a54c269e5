"""Runs ast-grep and Semgrep on exported rules, and compares their matches and fixes with Precfix's."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from organization import PRECFIX, run

HERE = Path(__file__).parent
SEMGREP = [
    "semgrep",
    "scan",
    "--metrics=off",
    "--disable-version-check",
    "--oss-only",
    "--no-rewrite-rule-ids",
    "--quiet",
]
LEFT_OUT = {
    "ast-grep": {"guard", "unlock", "wrapping"},
    "semgrep": {"guard", "interrupt", "list", "wrapping"},
}


def matches(tool: str, tree: Path, rules: Path) -> set[tuple[str, int]]:
    if tool == "ast-grep":
        found = json.loads(run(tool, "scan", "--rule", rules, "--json", cwd=tree))
        return {(each["ruleId"], each["range"]["start"]["line"] + 1) for each in found}
    report = json.loads(run(*SEMGREP, "--config", rules, "--json", ".", cwd=tree))
    assert not report["errors"], report["errors"]
    return {(each["check_id"], each["start"]["line"]) for each in report["results"]}


def fixed_lines(tree: Path) -> dict[str, str]:
    """By the number in each line's comment, and without the needless parentheses that the tools cannot tell."""
    text = re.sub(r"\((\w+)\) \*", r"\1 *", (tree / "Site.java").read_text())
    text = re.sub(r"= \((.*)\);", r"= \1;", text)
    return {number: code.strip() for code, number in re.findall(r"(?m)^(.*)// (\d+)$", text)}


def main(work: Path) -> None:
    templates = HERE / "templates.toml"
    trees = {name: shutil.copytree(HERE / "tree", work / name) for name in ["precfix", "original", *LEFT_OUT]}
    check = [PRECFIX, "check", trees["precfix"], "--templates", templates]
    ours = {
        (each["template"], each["start_line"])
        for each in map(json.loads, run(*check, "--format=json", statuses=(1,)).splitlines())
    }
    assert {name for name, _ in ours} == set(re.findall(r'(?m)^id = "(.*)"', templates.read_text())), ours
    run(*check, "--fix", statuses=(1,))
    original, expected = fixed_lines(trees["original"]), fixed_lines(trees["precfix"])

    for tool, left_out in LEFT_OUT.items():
        command = [PRECFIX, "templates", "export", "--templates", templates, "--to", tool]
        exported = subprocess.run(command, cwd=work, capture_output=True, text=True, check=True)
        assert set(re.findall(r"warning: (\S+) .* is left out", exported.stderr)) == left_out, exported.stderr
        unfixed = left_out | set(re.findall(r"warning: (\S+) .* has no fix", exported.stderr))
        rules = work / f"{tool}.yml"
        rules.write_text(exported.stdout)

        theirs, wanted = matches(tool, trees[tool], rules), {each for each in ours if each[0] not in left_out}
        assert theirs == wanted, f"{tool} adds {theirs - wanted}, and misses {wanted - theirs}"
        fixing = [tool, "scan", "--update-all", "--rule"] if tool == "ast-grep" else [*SEMGREP, "--autofix", "--config"]
        run(*fixing, rules, ".", cwd=trees[tool])
        kept = {str(line) for name, line in ours if name in unfixed}
        for number, code in fixed_lines(trees[tool]).items():
            assert code == (original if number in kept else expected)[number], f"{tool} wrote `{code}` on line {number}"
        print(f"{tool}: the same {len(theirs)} matches and {sum(name not in unfixed for name, _ in theirs)} fixes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
