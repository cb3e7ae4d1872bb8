"""Runs the tests for one target at one level: lit-22 tests -Dtarget=aarch64 -Dlevel=0

docs/building.md lists the features and substitutions.
"""

import os
import platform
import subprocess
from pathlib import Path

import lit.formats

config, params = globals()["config"], globals()["lit_config"].params

tests = Path(__file__).resolve().parent
root = tests.parent
target = params.get("target", platform.machine())
level = params.get("level", "1")
native = target == platform.machine()
build = Path(params.get("build", root / "build" / ("" if native else target))).resolve()
# Cross and debug builds borrow the generator and the templates.
host_build = build if (build / "bin/mlir-tjit-gen").exists() else root / "build"
output = build / "tests" / f"O{level}"
llvm = subprocess.check_output(["llvm-config-22", "--prefix"], text=True).strip()
emulator = "" if native else f"qemu-{target}"

config.name = f"{target}-O{level}"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".c", ".cpp"]
config.excludes = ["Inputs", "bin", "unit"]
config.test_source_root = str(tests)
config.test_exec_root = str(output)
config.available_features |= {target, f"O{level}"} | ({"native"} if native else set())
if native and target == "x86_64":
    # What this machine can run, by LLVM's names, which are Linux's without the underscores.
    flags = Path("/proc/cpuinfo").read_text().replace("_", "").split()
    wanted = {"avx2", "avx512f", "avx512vnni", "avx512bf16", "avxvnni"}
    config.available_features |= wanted.intersection(flags)
if not native and target == "aarch64":
    config.available_features.add("every-arm-feature")  # as QEMU has
if target != "riscv64":
    config.available_features.add("vectors")
if "part" in params:
    config.available_features.add("part")
if "quick" not in params:
    config.available_features |= {"slow", "server", "extra-tools"}

path = [tests / "bin", host_build / "bin", root / "scripts", f"{llvm}/bin", os.environ["PATH"]]
config.environment.update(
    PATH=os.pathsep.join(map(str, path)),
    TEST_BINARY=str(build / "bin/mlir-tjit"),
    TEST_EMULATOR=emulator,
    TEST_LEVEL=f"-O{level}",
    TJIT_STORE=str(build / "tests/store"),
    XDG_CACHE_HOME=str(output / "cache"),
    QEMU_LD_PREFIX=f"/usr/{target}-linux-gnu",
)
config.substitutions += [
    ("%compare-c", f"compare-c {target} {build}/tests/c-programs"),
    ("%compare-forms", f"compare-forms {target} %t"),
    ("%target", target),
    ("%baseline", {"x86_64": "x86-64", "aarch64": "generic", "riscv64": "rv64gc"}[target]),
    ("%cxx", "g++" if native else f"{target}-linux-gnu-g++"),
    ("%cc", "gcc" if native else f"{target}-linux-gnu-gcc"),
    ("%run", emulator),
    ("%build", str(build)),
    ("%host-build", str(host_build)),
    ("%root", str(root)),
    ("%llvm", llvm),
]
