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
    def build_extension(self, native: Pybind11Extension) -> None:
        library = Path(os.environ.get("TJIT_BUILD") or build_runtime()) / "lib/libtjit.a"
        # Apart, since an extension's flags are for all its sources.
        objects = self.compiler.compile(
            [str(NATIVE / "attempt.c")],
            self.build_temp,
            include_dirs=native.include_dirs,
            extra_postargs=["-D_GNU_SOURCE", "-fvisibility=hidden"],
        )
        native.extra_objects += [*objects, str(library)]
        native.depends.append(str(library))
        super().build_extension(native)


native = Pybind11Extension(
    "tjit._native",
    [str(NATIVE / "native.cpp")],
    depends=list(map(str, NATIVE.glob("*.[ch]"))),
    include_dirs=["include", "src"],
    cxx_std=17,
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
