"""Times one model under ONNX Runtime, in the peers' own Python, and prints the figures as JSON."""

import argparse
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime

# As for `mlir-tjit --benchmark`.
WARM_UP_CALLS, WARM_UP_SECONDS, LEAST_CALLS, TIMED_SECONDS = 10, 0.05, 5, 0.5


def memory_bytes(key: str) -> int:
    return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def fastest_seconds(call: Callable[[], object]) -> float:
    warm_ups: list[float] = []
    while len(warm_ups) < WARM_UP_CALLS and sum(warm_ups) < WARM_UP_SECONDS:
        warm_ups.append(seconds_of(call))
    times: list[float] = []
    while len(times) < LEAST_CALLS or sum(times) < TIMED_SECONDS:
        times.append(seconds_of(call))
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--threads", type=int, required=True)
    for name in "--input", "--expect":
        parser.add_argument(name, action="append", default=[])
    for name in "--atol", "--rtol":
        parser.add_argument(name, type=float, default=0)
    options = parser.parse_args()
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    settings.intra_op_num_threads = options.threads

    resident_bytes, start = memory_bytes("VmRSS"), time.perf_counter()
    session = onnxruntime.InferenceSession(options.model, settings, ["CPUExecutionProvider"])
    feed = {each.name: np.load(path) for each, path in zip(session.get_inputs(), options.input)}
    answers = session.run(None, feed)
    figures = {"answer_us": (time.perf_counter() - start) * 1e6}
    figures["memory_bytes"] = memory_bytes("VmHWM") - resident_bytes
    figures["run_us"] = fastest_seconds(lambda: session.run(None, feed)) * 1e6

    for answer, path in zip(answers, options.expect, strict=True):
        if not np.allclose(answer, np.load(path), options.rtol, options.atol):
            sys.exit(f"its answer is up to {abs(answer - np.load(path)).max()} from {path}")
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
