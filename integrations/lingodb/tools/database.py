"""A user's build of LingoDB, and a scratch TPC-H database for it."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from integrations.postgres.tools.server import (
    DEBIAN_PG_CONFIG,
    SQL,
    Failure,
    Installation,
    scratch_cluster,
)

TABLES = "region nation supplier part partsupp customer orders lineitem".split()


class Build:
    def __init__(self, folder: Path, threads: int | None) -> None:
        self.folder = folder.resolve()
        self.threads = threads
        for name in "CMakeCache.txt", "sql", "sqlite-tester":
            if not (self.folder / name).is_file():
                raise Failure(
                    f"{folder} has no {name}: name LingoDB's build folder, "
                    "and build its targets sql and sqlite-tester"
                )
        cache = (self.folder / "CMakeCache.txt").read_text()
        source = re.search(r"^CMAKE_HOME_DIRECTORY:\w+=(.*)", cache, re.MULTILINE)
        self.tpch = Path(source[1] if source else folder) / "resources/sql/tpch"
        if not (self.tpch / "initialize.sql").is_file():
            raise Failure(f"LingoDB's TPC-H queries are not in {self.tpch}")

    def environment(self, mode: str) -> dict[str, str]:
        settings = {"EXECUTION_MODE": mode, "SQL_PROMPT": "false"}
        if self.threads:
            settings["PARALLELISM"] = str(self.threads)
        return {**os.environ, **{f"LINGODB_{name}": value for name, value in settings.items()}}

    def run(
        self, mode: str, tool: str, *arguments: Path, script: str = "", cwd: Path | None = None
    ) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [self.folder / tool, *arguments],
            input=script,
            cwd=cwd,
            env=self.environment(mode),
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )

    def has_mode(self, mode: str) -> bool:
        with tempfile.TemporaryDirectory() as empty:
            return not self.run(mode, "sql", Path(empty), script="select 1;\n").returncode

    def queries(self) -> dict[str, str]:
        """Each is one statement, with no comments, blank lines or semicolon."""
        texts = {f"q{n:02}": (self.tpch / f"{n}.sql").read_text() for n in range(1, 23)}
        return {
            name: " ".join(re.sub(r"--.*", "", text).split()).rstrip("; ")
            for name, text in texts.items()
        }


def write_tables(folder: Path, scale: float) -> None:
    server = Installation(DEBIAN_PG_CONFIG)
    with scratch_cluster(server) as cluster, cluster.running(), cluster.session() as session:
        session.ask(f"\\set scale {scale}\n\\set money numeric")
        session.ask((SQL / "data.sql").read_text())
        for table in TABLES:
            rows = session.ask(f"COPY {table} TO STDOUT (DELIMITER '|');")
            (folder / f"{table}.tbl").write_text(re.sub(r" +(?=[|\n])", "", rows))


@contextmanager
def tpch_database(build: Build, scale: float, mode: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="tjit-lingodb-") as name:
        folder = Path(name)
        write_tables(folder, scale)
        database = folder / "database"
        database.mkdir()
        script = (build.tpch / "initialize.sql").read_text() + "\n"
        loaded = build.run(mode, "sql", database, script=script, cwd=folder)
        if loaded.returncode:
            raise Failure(f"LingoDB did not load the tables:\n{loaded.stderr}")
        yield database
