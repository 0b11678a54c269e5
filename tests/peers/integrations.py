"""SARIF against its schema, the hook under pre-commit, the Action's last step, and the workflows' versions."""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import jsonschema
import yaml
from organization import FIXES, PRECFIX, ROOT, create, git, run, write

SUPPORTED_RUNNERS = {"ubuntu-latest", "ubuntu-24.04", "ubuntu-24.04-arm", "macos-15"}
# Earlier major versions run on Node 20, which GitHub has deprecated.
OLDEST_SUPPORTED = {
    "actions/cache": 5,
    "actions/checkout": 5,
    "actions/download-artifact": 7,
    "actions/upload-artifact": 6,
    "github/codeql-action/upload-sarif": 4,
    "Swatinem/rust-cache": 2,
}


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


def evaluate(value: str, context: dict[str, str]) -> str:
    """An expression of action.yml, which is a chain of names and strings joined by `||`."""
    chain = re.fullmatch(r"\$\{\{(.*)\}\}", value)
    if not chain:
        return value
    terms = (term.strip() for term in chain[1].split("||"))
    return next(filter(None, (term[1:-1] if term[0] == "'" else context.get(term) for term in terms)), "")


def annotations(repo: Path, context: dict[str, str], status: int = 0) -> list[str]:
    """Runs the Action's last step as a runner would, and returns the places that it names."""
    definition = yaml.safe_load((ROOT / "action.yml").read_text())
    defaults = {f"inputs.{name}": evaluate(each["default"], context) for name, each in definition["inputs"].items()}
    step, outputs = definition["runs"]["steps"][-1], repo.parent / "outputs"
    outputs.write_text("")
    os.environ |= {name: evaluate(value, defaults | context) for name, value in step["env"].items()}
    os.environ |= {"GITHUB_ACTION_PATH": str(ROOT), "RUNNER_TEMP": str(repo.parent), "GITHUB_OUTPUT": str(outputs)}
    said = run("bash", "-c", step["run"], cwd=repo, statuses=(status,))

    matcher = json.loads((ROOT / "deploy/action/matcher.json").read_text())["problemMatcher"][0]["pattern"][0]
    places = [f"{path}:{line}" for path, line, *_ in re.findall(matcher["regexp"], said, re.MULTILINE)]
    log = json.loads(Path(outputs.read_text().strip().removeprefix("sarif=")).read_text())
    logged = [result["locations"][0]["physicalLocation"] for result in log["runs"][0]["results"]]
    assert [f"{each['artifactLocation']['uri']}:{each['region']['startLine']}" for each in logged] == places, said
    return places


def action(work: Path) -> None:
    repo = create(work / "action")

    def commit(name: str, body: str, above: str = "") -> str:
        write(repo, name, body)
        file = repo / f"{name}.java"
        file.write_text(above + file.read_text())
        git(repo, "commit", "--all", "-m", "Change a class")
        return git(repo, "rev-parse", "HEAD").strip()

    def merge(into: str, other: str) -> str:
        git(repo, "checkout", "--detach", into)
        git(repo, "merge", "--no-ff", "--no-edit", other)
        return git(repo, "rev-parse", "HEAD").strip()

    # The event names `stale` as the base. Someone else has since made the same mistake on main, and
    # main has then moved the lines of the file that the pull request changes.
    mistake = FIXES[1][0]
    stale = commit("Proposed", "return text;")
    theirs = commit("Theirs", mistake)
    main = commit("Proposed", "return text;", above="// One\n// Two\n")
    git(repo, "update-ref", "refs/remotes/origin/main", main)
    git(repo, "checkout", "--detach", stale)
    head = commit("Proposed", mistake)
    updated = merge(head, theirs)

    def pull(head: str) -> dict[str, str]:
        fields = {"base.sha": stale, "base.ref": "main", "head.sha": head}
        return {f"github.event.pull_request.{name}": value for name, value in fields.items()}

    own, both = ["Proposed.java:3"], ["Proposed.java:3", "Theirs.java:3"]
    for case, checkout, context, expected in [
        ("GitHub's merge", merge(main, head), pull(head), own),
        ("the merge of a branch that took in main", merge(main, updated), pull(updated), own),
        ("the head", head, pull(head), own),
        ("a head that is itself a merge", updated, pull(updated), own),
        ("a base that is given", merge(main, updated), pull(updated) | {"inputs.base": stale}, both),
        ("a merge queue", merge(main, head), {"github.event.merge_group.base_sha": main}, ["Proposed.java:5"]),
        ("a push", theirs, {}, ["Theirs.java:3"]),
        ("a pushed merge", merge(main, head), {}, ["Proposed.java:5"]),
    ]:
        git(repo, "checkout", "--detach", checkout)
        found = annotations(repo, context)
        assert found == expected, f"{case}: {found}"

    git(repo, "update-ref", "refs/remotes/origin/main", merge(main, head))
    git(repo, "checkout", "--detach", head)
    assert annotations(repo, pull(head)) == own, "a run that is repeated after the merge"
    assert annotations(repo, pull(head) | {"inputs.fail": "true"}, status=1) == own
    print("the Action: only a change's own lines are annotated, for each kind of checkout")


def workflows() -> None:
    """actionlint accepts runners and actions long after GitHub has deprecated them."""
    example = (ROOT / "docs/integrations.md").read_text().split("## GitHub Actions")[1].split("```")[1]
    files = [ROOT / "action.yml", *(ROOT / ".github/workflows").iterdir()]
    text = "\n".join([example, *(file.read_text() for file in files)])
    outdated = set(re.findall(r"\b(?:ubuntu|macos|windows)-[\w.-]+", text)) - SUPPORTED_RUNNERS
    for name, version in re.findall(r"uses: (?!OWNER)(\S+)@v(\d+)", text):
        if int(version) < OLDEST_SUPPORTED[name]:
            outdated.add(f"{name}@v{version}")
    assert not outdated, f"no longer supported: {sorted(outdated)}"
    permissions = yaml.safe_load(example.removeprefix("yaml"))["permissions"]
    assert permissions == {"actions": "read", "contents": "read", "security-events": "write"}, permissions
    print("the workflows: their runners and actions are supported, and the example may upload its log")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_CACHE_HOME": folder, "PATH": f"{PRECFIX.parent}{os.pathsep}{os.environ['PATH']}"}
        shop = create(Path(folder, "shop"))
        sarif(Path(folder), Path(sys.argv[1]))
        hook(Path(folder), shop)
        action(Path(folder))
        workflows()
