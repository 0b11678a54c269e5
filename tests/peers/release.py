"""The Action's first step, against a release that the release workflow's own commands make and loopback serves."""

import io
import os
import shutil
import subprocess
import tarfile
import tempfile
import threading
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import yaml
from organization import ROOT

TAG = "v" + tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
STEPS = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
JOBS = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]
TARGETS = [each["target"] for each in JOBS["binary"]["strategy"]["matrix"]["include"]]
RUNNERS = {
    "x86_64-unknown-linux-gnu": ("Linux", "X64"),
    "aarch64-unknown-linux-gnu": ("Linux", "ARM64"),
    "aarch64-apple-darwin": ("macOS", "ARM64"),
}
LINUX = f"precfix-{TAG}-x86_64-unknown-linux-gnu.tar.gz"

# Each file's content, or the status that asking for it gets.
Assets = dict[str, bytes | int]


def archive(script: str) -> bytes:
    packed, program = io.BytesIO(), f"#!/bin/sh\n{script}\n".encode()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        entry = tarfile.TarInfo("precfix")
        entry.size, entry.mode = len(program), 0o755
        tar.addfile(entry, io.BytesIO(program))
    return packed.getvalue()


def sources(folder: Path) -> Path:
    """A copy with no `.git`, as a runner gets an Action."""
    for name in ["app", "miner", "deploy"]:
        shutil.copytree(ROOT / name, folder / name)
    for file in ROOT.glob("Cargo.*"):
        shutil.copy(file, folder)
    return folder


def publish(programs: dict[str, str]) -> Assets:
    """Runs the workflow's last step, with a `gh` that only copies the files that it is to upload."""
    with tempfile.TemporaryDirectory() as name:
        work = sources(Path(name))
        for target, script in programs.items():
            pattern = JOBS["binary"]["env"]["ARCHIVE"].replace("${{ github.ref_name }}", TAG)
            (work / pattern.replace("${{ matrix.target }}", target)).write_bytes(archive(script))
        gh = 'gh() { mkdir up; for each in "$@"; do if [ -f "$each" ]; then cp "$each" up; fi; done; }\n'
        subprocess.run(["bash", "-e", "-c", gh + JOBS["publish"]["steps"][-1]["run"]], cwd=work, check=True)
        return {file.name: file.read_bytes() for file in (work / "up").iterdir()}


def serve(assets: Assets) -> HTTPServer:
    class Release(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            """As GitHub does, it sends a download on to another address."""
            name = self.path.removeprefix(f"/acme/precfix/releases/download/{TAG}/")
            answer = 302 if name in assets else assets.get(name.removeprefix("/storage/"), 404)
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Location", f"/storage/{name}")
            self.end_headers()
            self.wfile.write(b"" if isinstance(answer, int) else answer)

        def log_message(self, *_: object) -> None:
            """It would bury the results."""

    server = HTTPServer(("127.0.0.1", 0), Release)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


@dataclass
class Outcome:
    status: int
    said: str
    builds: bool
    # What the program on the later steps' path prints, if there is one.
    program: str | None


def install(assets: Assets, change: Callable[[Path], object] = lambda _: None, **settings: str) -> Outcome:
    with tempfile.TemporaryDirectory() as name, serve(assets) as server:
        work = Path(name)
        change(sources(work / "action"))
        variables = {
            "PATH": os.environ["PATH"],
            "GITHUB_ACTION_PATH": str(work / "action"),
            "GITHUB_SERVER_URL": f"http://127.0.0.1:{server.server_port}",
            "GITHUB_OUTPUT": str(work / "outputs"),
            "GITHUB_PATH": str(work / "path"),
            "RUNNER_TEMP": str(work),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
        }
        context = {"${{ github.action_repository }}": "acme/precfix"}
        variables |= {key: context[value] for key, value in STEPS[0]["env"].items()} | settings
        (work / "outputs").touch()
        done = subprocess.run(
            ["bash", "-e", "-c", STEPS[0]["run"]], env=variables, capture_output=True, text=True, check=False
        )
        server.shutdown()
        program = Path((work / "path").read_text().strip(), "precfix")
        return Outcome(
            done.returncode,
            done.stdout + done.stderr,
            (work / "outputs").read_text().startswith("build="),
            subprocess.check_output([program], text=True).strip() if program.exists() else None,
        )


def without(assets: Assets, name: str) -> Assets:
    return {other: content for other, content in assets.items() if other != name}


def takes_the_release(release: Assets) -> None:
    for target in TARGETS:
        system, architecture = RUNNERS[target]
        outcome = install(release, RUNNER_OS=system, RUNNER_ARCH=architecture)
        assert (outcome.status, outcome.builds, outcome.program) == (0, False, target), outcome
    print("the Action: each released program is installed on its kind of runner")


def builds_where_there_is_none(release: Assets) -> None:
    for reason, outcome in [
        ("no public release", install({})),
        ("not the one that was released", install(release, lambda root: (root / "app/src/main.rs").write_text(""))),
        ("for Windows", install(release, RUNNER_OS="Windows")),
        ("run from a folder", install(release, ACTION_REPOSITORY="")),
        ("no program for", install(publish({TARGETS[1]: "echo other"}))),
        ("does not start", install(publish({TARGETS[0]: "exit 127"}))),
    ]:
        assert (outcome.status, outcome.builds, outcome.program) == (0, True, None), outcome
        assert reason in outcome.said, outcome
    building = [step for step in STEPS if "cargo" in step.get("run", "") or step.get("id") == "built"]
    assert len(building) == 2, building
    assert all(step["if"].startswith("steps.release.outputs.build != ''") for step in building), building
    print("the Action: it builds where there is no such program, and says why")


def never_falls_back(release: Assets) -> None:
    for reason, assets in [
        ("has the SHA-256", release | {LINUX: archive("echo swapped")}),
        ("has the SHA-256", release | {LINUX: b""}),
        ("gives none", release | {"SHA256SUMS": b""}),
        ("has no SHA256SUMS", without(release, "SHA256SUMS")),
        ("does not have it", without(release, LINUX)),
        ("answered 403", release | {"SOURCE": 403}),
        ("answered 502", release | {LINUX: 502}),
    ]:
        outcome = install(assets)
        assert (outcome.status, outcome.builds, outcome.program) == (1, False, None), outcome
        assert reason in outcome.said, outcome
        assert "swapped" not in outcome.said, outcome
    print("the Action: a wrong digest or a broken release fails, and nothing is run or built")


if __name__ == "__main__":
    sound = publish({target: f"echo {target}" for target in TARGETS})
    takes_the_release(sound)
    builds_where_there_is_none(sound)
    never_falls_back(sound)
