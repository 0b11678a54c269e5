"""Runs deploy/spark/mine.py on two executors, kills one at work, and compares with a single run."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from organization import PRECFIX, ROOT, create, run


def ancestors(process: int) -> list[int]:
    parent = int(Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[1])
    return [process, *ancestors(parent)] if parent else [process]


def main(work: Path, corpus: Path | None) -> None:
    repos = sorted(corpus.resolve().iterdir()) if corpus else [create(work / f"shop{number}") for number in range(4)]
    (work / "list").write_text("\n".join(map(str, [*repos, work / "missing"])))
    # The first task stops before it starts precfix, and says where it runs.
    note, held = work / "first", work / "precfix"
    place = shlex.quote(str(note))
    held.write_text(
        f"#!/bin/sh\nmkdir {place} 2>/dev/null && echo $$ >{place}/id && exec sleep 600\n"
        f'exec {shlex.quote(str(PRECFIX))} "$@"\n'
    )
    held.chmod(0o755)

    cluster = [
        "--master",
        "local-cluster[2,1,1024]",
        "--conf",
        "spark.ui.enabled=false",
        "--conf",
        "spark.driver.host=127.0.0.1",
    ]
    job = [
        ROOT / "deploy/spark/mine.py",
        "list",
        "--shards",
        work / "shards",
        "--precfix",
        held,
        "--cache",
        work / "cache",
    ]
    loopback = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "PYSPARK_PYTHON": sys.executable,
    }
    with (work / "log").open("w") as log:
        spark = subprocess.Popen(
            ["spark-submit", *cluster, *job], cwd=work, stdout=log, stderr=log, env=os.environ | loopback
        )
        while spark.poll() is None and not ((note / "id").exists() and (note / "id").read_text()):
            time.sleep(0.1)
        assert spark.poll() is None, (work / "log").read_text()
        chain = ancestors(int((note / "id").read_text()))
        own = chain[: chain.index(spark.pid)]
        executor = next(each for each in own if b"ExecutorBackend" in Path(f"/proc/{each}/cmdline").read_bytes())
        for process in [executor, own[0]]:
            os.kill(process, signal.SIGKILL)
        spark.wait()
    said = (work / "log").read_text()
    assert spark.returncode == 0 and "Lost executor" in said and "missing does not exist" in said, said

    single = os.environ.get("SINGLE_RUN") or work / "single.toml"
    if not Path(single).exists():
        run(PRECFIX, "mine", *repos, "--out", single, "--cache", work / "other-cache")
    mined = (work / "precfix-templates.toml").read_bytes()
    assert mined == Path(single).read_bytes() and b"[templates.rule]" in mined
    print(f"Spark lost an executor, and wrote the same {len(mined):,} bytes as one process")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), Path(sys.argv[1]) if sys.argv[1:] else None)
