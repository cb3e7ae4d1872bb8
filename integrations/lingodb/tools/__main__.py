"""Runs TPC-H in each execution mode of a LingoDB that you have built."""

import argparse
import signal
import sys
from pathlib import Path

from bench.results import summary
from integrations.postgres.tools.server import Failure

from . import benchmark


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python3 -m integrations.lingodb.tools", description=__doc__)
    parser.add_argument("build", type=Path, help="LingoDB's build folder")
    parser.add_argument("--scale", type=float, nargs="+", default=[0.01, 0.1])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, help="LingoDB's workers; by default, one a core")
    parser.add_argument("--only", default="*", metavar="PATTERN", help="of query names")
    parser.add_argument("--results", type=Path, metavar="DIR", help="where to keep the JSON")
    options = parser.parse_args()
    if min(*options.scale, options.rounds, options.threads or 1) <= 0:
        parser.error("the scale, rounds and threads must be positive")
    return options


def main() -> int:
    options = parse_options()
    for number in signal.SIGTERM, signal.SIGHUP:  # unwind, which stops the servers
        signal.signal(number, lambda *_: sys.exit(1))
    failures = []
    try:
        for scale in options.scale:
            results = benchmark.run(options, scale)
            failures += results.failures
            print(f"\n{summary(results)}")
            if options.results:
                print(f"saved in {results.save(options.results)}")
    except (Failure, OSError) as error:
        print(f"lingodb: error: {error}", file=sys.stderr)
        return 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
