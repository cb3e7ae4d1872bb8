"""Runs the PostgreSQL provider in a scratch server, which is stopped and removed at the end."""

import argparse
import signal
import subprocess
import sys
from pathlib import Path

from bench.results import summary
from bench.suites import ROOT

from . import benchmark, regress
from .server import ENVIRONMENT, Failure, installation_for, scratch_cluster


def compare_engines(options: argparse.Namespace) -> bool:
    results = benchmark.run(options)
    print(f"\n{summary(results)}")
    if options.results:
        print(f"saved in {results.save(options.results)}")
    return not results.failures


def run_scripts(options: argparse.Namespace) -> bool:
    with scratch_cluster(installation_for(options.provider)) as cluster:
        with cluster.running(jit_provider=cluster.provider(options.provider), jit_above_cost=0):
            for jit in "off", "on":
                with options.script.open() as script, open(f"{options.output}.{jit}", "w") as out:
                    subprocess.run(
                        cluster.psql(),
                        env={**ENVIRONMENT, "PGOPTIONS": f"-c jit={jit} -c tjit.warm_up=0"},
                        stdin=script,
                        stdout=out,
                        stderr=out,
                        check=True,
                    )
    return True


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python3 -m integrations.postgres.tools", description=__doc__)
    parser.add_argument("--provider", type=Path, default=ROOT / "build/postgres/tjit.so")
    actions = parser.add_subparsers(required=True)

    timing = actions.add_parser("benchmark", help="time the queries under each engine")
    timing.add_argument("--scale", type=float, default=0.1, help="1 is 6 million line items")
    timing.add_argument("--money", choices=("float8", "numeric"), default="float8")
    timing.add_argument("--rounds", type=int, default=5)
    timing.add_argument("--warm-up", default="DEFAULT", metavar="N", help="tjit.warm_up")
    timing.add_argument("--only", default="*", metavar="PATTERN", help="of query names")
    timing.add_argument("--results", type=Path, metavar="DIR", help="where to keep the JSON")
    timing.set_defaults(action=compare_engines)

    suite = actions.add_parser("regress", help="fetch and run PostgreSQL's regression suite")
    suite.add_argument("--source", type=Path, metavar="ARCHIVE", help="by default, from apt")
    suite.set_defaults(action=lambda options: regress.compare(options.provider, options.source))

    script = actions.add_parser("script", help="run a psql script with JIT off, and then on")
    script.add_argument("script", type=Path)
    script.add_argument("output", help="writes OUTPUT.off and OUTPUT.on")
    script.set_defaults(action=run_scripts)
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    for number in signal.SIGTERM, signal.SIGHUP:  # unwind, which stops the servers
        signal.signal(number, lambda *_: sys.exit(1))
    try:
        return 0 if options.action(options) else 1
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        print(f"postgres: error: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
