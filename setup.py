"""Builds the Python package. TJIT_BUILD names a finished build whose libtjit.a it should hold;
otherwise CMake makes one, with any flags in TJIT_CMAKE_FLAGS."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from pybind11.setup_helpers import Pybind11Extension
from setuptools import setup
from setuptools.command.build_ext import build_ext

WORK = Path(os.environ.get("TJIT_BUILD", "build")) / "python"
NATIVE = Path("python/native")


def version() -> str:
    header = Path("include/tjit.h").read_text()
    return ".".join(re.findall(r"#define TJIT_VERSION_[A-Z]+ (\d+)", header))


def build_runtime() -> Path:
    folder = WORK / "runtime"
    flags = ["-DCMAKE_BUILD_TYPE=Release", "-DTJIT_ONE_TARGET=ON", "-DTJIT_WERROR=OFF"]
    flags += shlex.split(os.environ.get("TJIT_CMAKE_FLAGS", ""))
    subprocess.run(["cmake", "-S", ".", "-B", folder, *flags], check=True)
    jobs = str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "--build", folder, "-t", "tjit-static", "-j", jobs], check=True)
    return folder


class BuildWithRuntime(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        library = Path(os.environ.get("TJIT_BUILD") or build_runtime()) / "lib/libtjit.a"
        native.extra_objects.append(str(library))
        native.depends.append(str(library))
        super().run()


# The compiler takes each source's language from its name, and C++17 is its default.
native = Pybind11Extension(
    "tjit._native",
    [str(NATIVE / "native.cpp"), str(NATIVE / "attempt.c")],
    depends=list(map(str, NATIVE.glob("*.h"))),
    include_dirs=["include", "src"],
    define_macros=[("_GNU_SOURCE", "1")],
    extra_link_args=["-Wl,--strip-debug,--exclude-libs=ALL"],
)

WORK.mkdir(parents=True, exist_ok=True)
setup(
    version=version(),
    packages=["tjit"],
    package_dir={"": "python"},
    package_data={"tjit": ["py.typed", "*.pyi"]},
    include_package_data=False,
    ext_modules=[native],
    cmdclass={"build_ext": BuildWithRuntime},
    options={"build": {"build_base": str(WORK)}, "egg_info": {"egg_base": str(WORK)}},
)
