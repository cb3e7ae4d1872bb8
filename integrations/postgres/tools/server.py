"""A scratch PostgreSQL server, reachable only through a socket in a private folder."""

import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

DEBIAN_PG_CONFIG = Path("/usr/lib/postgresql/15/bin/pg_config")
SQL = Path(__file__).resolve().parent.parent / "sql"
# PGHOST and the like must not lead a client to any other server.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PG")}


class Failure(Exception):
    pass


def unprivileged() -> dict[str, Any]:
    """Arguments for subprocess: PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def hand_over(folder: Path) -> None:
    if user := unprivileged():
        for path in folder, *folder.rglob("*"):
            os.chown(path, user["user"], user["group"], follow_symlinks=False)


def run(*command: str | Path, **options: Any) -> str:
    result = subprocess.run(
        command, env=ENVIRONMENT, capture_output=True, text=True, check=False, **options
    )
    if result.returncode:
        raise Failure(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return str(result.stdout)


class Installation:
    """The folders of one version of PostgreSQL."""

    def __init__(self, pg_config: Path) -> None:
        flags = "--bindir", "--pkglibdir", "--includedir-server", "--version"
        *folders, version = run(pg_config, *flags).splitlines()
        self.programs, self.libraries, self.headers = map(Path, folders)
        self.major = int(re.findall(r"\d+", version)[0])


def installation_for(provider: Path) -> Installation:
    """The build leaves a link to its pg_config beside the provider."""
    return Installation(provider.with_name("pg_config").resolve())


class Session:
    """One psql, and so one server process, for any number of statements."""

    END = "-- end of the answer"

    def __init__(self, psql: "subprocess.Popen[str]") -> None:
        self.psql = psql
        self.pid = int(self.ask("SELECT pg_backend_pid();"))

    def ask(self, sql: str) -> str:
        assert self.psql.stdin and self.psql.stdout
        print(sql, f"\\echo {self.END}", sep="\n", file=self.psql.stdin, flush=True)
        lines: list[str] = []
        for line in self.psql.stdout:
            if line.rstrip() == self.END:
                return "".join(lines)
            lines.append(line)
        raise Failure(f"psql stopped:\n{''.join(lines[-10:])}")

    def cpu_us(self) -> float:
        return int(Path(f"/proc/{self.pid}/schedstat").read_text().split()[0]) / 1000


class Cluster:
    def __init__(self, folder: Path, installation: Installation) -> None:
        self.folder = folder
        self.installation = installation
        self.data = folder / "data"
        self.log = folder / "log"
        self.address = [f"--host={folder}", "--port=5432", "--user=scratch"]

    def provider(self, library: Path) -> str:
        """A value for jit_provider, which names a file in the server's own library folder."""
        shutil.copy(library, self.folder / "tjit.so")
        hand_over(self.folder)
        return os.path.relpath(self.folder / "tjit", self.installation.libraries)

    @contextmanager
    def running(self, **settings: object) -> Iterator[None]:
        settings = {"fsync": "off", **settings}
        settings.update(listen_addresses="", unix_socket_directories=self.folder, port=5432)
        flags = [f"--{name}={value}" for name, value in settings.items()]
        command = [str(self.installation.programs / "postgres"), "-D", str(self.data), *flags]
        # Nor may the server's own connections, such as a subscription's, go to another.
        environment = {**ENVIRONMENT, "PGHOST": str(self.folder)}
        with self.log.open("w") as log:
            server = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=log, stderr=log, **unprivileged()
            )
        try:
            while "ready to accept connections" not in self.log.read_text():
                if server.poll() is not None:
                    raise Failure(f"the server did not start:\n{self.log.read_text()}")
                time.sleep(0.02)
            yield
        finally:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(30)
            except subprocess.TimeoutExpired:
                server.send_signal(signal.SIGQUIT)
                server.wait()

    def psql(self, *flags: str) -> list[str]:
        program = str(self.installation.programs / "psql")
        return [program, *self.address, "--dbname=postgres", "-XqAt", *flags]

    @contextmanager
    def session(self) -> Iterator[Session]:
        with subprocess.Popen(
            self.psql("--set=ON_ERROR_STOP=1"),
            env=ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as psql:
            yield Session(psql)


@contextmanager
def scratch_cluster(server: Installation, copy_of: Cluster | None = None) -> Iterator[Cluster]:
    # $TMPDIR may be closed to the server's user, or too long for the name of a socket.
    with tempfile.TemporaryDirectory(prefix="tjit-postgres-", dir="/tmp") as folder:
        cluster = Cluster(Path(folder).resolve(), server)
        if copy_of:
            shutil.copytree(copy_of.data, cluster.data)
        hand_over(cluster.folder)
        if not copy_of:
            flags = "--no-sync --auth=trust --username=scratch --locale=C --encoding=UTF8".split()
            initdb = server.programs / "initdb"
            run(initdb, *flags, cluster.data, cwd=folder, **unprivileged())
        yield cluster
