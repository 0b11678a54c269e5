"""SARIF against its schema, the hook under pre-commit, and the Action's script."""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import jsonschema
from organization import FIXES, PRECFIX, ROOT, create, git, run, write


def sarif(work: Path, schema: Path) -> None:
    here = Path(__file__).parent
    tree = shutil.copytree(here / "tree", work / "tree")
    command = [PRECFIX, "check", "--templates", here / "templates.toml", "--format=sarif", tree]
    log = json.loads(run(*command, statuses=(1,)))
    jsonschema.validate(log, json.loads(schema.read_text(encoding="utf-8-sig")))
    results = log["runs"][0]["results"]
    assert 0 < sum("fixes" in each for each in results) < len(results)
    print(f"SARIF: {len(results)} results are valid")


def hook(work: Path, repo: Path) -> None:
    hooks = work / "hooks"
    hooks.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    for arguments in [["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "Add the hook"]]:
        git(hooks, *arguments)
    config = {
        "repos": [{"repo": str(hooks), "rev": git(hooks, "rev-parse", "HEAD").strip(), "hooks": [{"id": "precfix"}]}]
    }
    (repo / ".pre-commit-config.yaml").write_text(json.dumps(config))
    run("pre-commit", "install", cwd=repo)
    for body, status in zip(FIXES[1], [1, 0], strict=True):
        write(repo, "Hooked", body)
        git(repo, "commit", "-m", "Add a class", statuses=(status,))
    print("pre-commit: the mistake is refused, and its fix accepted")


def action(work: Path, repo: Path) -> None:
    base = git(repo, "rev-parse", "HEAD").strip()
    write(repo, "Proposed", FIXES[1][0])
    git(repo, "commit", "--no-verify", "-m", "Add a class")
    os.environ |= {
        "BASE": base,
        "TEMPLATES": "",
        "RUNNER_TEMP": str(work),
        "GITHUB_OUTPUT": str(work / "outputs"),
    }
    for fails, status in [("false", 0), ("true", 1)]:
        os.environ["FAIL"] = fails
        said = run(ROOT / "deploy/action/check", cwd=repo, statuses=(status,))
    matcher = json.loads((ROOT / "deploy/action/matcher.json").read_text())["problemMatcher"][0]["pattern"][0]
    assert [found[:2] for found in re.findall(matcher["regexp"], said, re.MULTILINE)] == [("Proposed.java", "3")], said
    log = json.loads(Path((work / "outputs").read_text().splitlines()[0].removeprefix("sarif=")).read_text())
    assert len(log["runs"][0]["results"]) == 1
    print("the Action: one annotation, and one result for code scanning")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_CACHE_HOME": folder, "PATH": f"{PRECFIX.parent}{os.pathsep}{os.environ['PATH']}"}
        shop = create(Path(folder, "shop"))
        sarif(Path(folder), Path(sys.argv[1]))
        hook(Path(folder), shop)
        action(Path(folder), shop)
