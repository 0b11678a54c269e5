"""Small generated repositories, in each of which three people fix the same mistakes."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PRECFIX = Path(os.environ.get("PRECFIX", ROOT / "target/debug/precfix"))
FIXES = [
    ("return text.getBytes();", "return text.getBytes(java.nio.charset.StandardCharsets.UTF_8);"),
    ('return text.equals("admin");', 'return "admin".equals(text);'),
]


def run(*command: str | Path, cwd: Path | None = None, statuses: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode in statuses, f"{command}: {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def git(repo: Path, *arguments: str, who: str = "dara", statuses: tuple[int, ...] = (0,)) -> str:
    return run(
        "git",
        "-c",
        f"user.name={who}",
        "-c",
        "user.email=a@example.com",
        *arguments,
        cwd=repo,
        statuses=statuses,
    )


def write(repo: Path, name: str, body: str) -> None:
    (repo / f"{name}.java").write_text(
        f"class {name} {{\n    public Object f(String text) {{\n        {body}\n    }}\n}}\n"
    )
    git(repo, "add", "-A")


def create(repo: Path) -> Path:
    repo.mkdir(parents=True)
    git(repo, "init", "-q", "-b", "main")
    for number, (wrong, right) in enumerate(FIXES):
        for who in ["ana", "bo", "chen"]:
            for body, message in [(wrong, "Add a service"), (right, "Fix a wrong result")]:
                write(repo, f"{repo.name.title()}{who.title()}{number}", body)
                git(repo, "commit", "-q", "-m", message, who=who)
    return repo
