"""Turns the C benchmarks of a SPEC CPU 2017 installation into a list of programs.

Each benchmark's Spec/object.pm names its sources and flags. The run is the first of its `test`
workload, so these are not SPEC scores.
"""

import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from .compilers import execute
from .suites import WORK, BenchmarkError

PROGRAMS = WORK / "spec/spec.txt"
COMMON_FLAGS = "-DSPEC -DNDEBUG -DSPEC_LP64 -DSPEC_LINUX -std=gnu99 -w -fcommon -fgnu89-inline"
COMMON_FLAGS += " -fno-strict-aliasing -Wno-implicit-function-declaration -Wno-int-conversion"
COMMON_FLAGS += " -Wno-implicit-int -Wno-incompatible-pointer-types"
XZ_DIGEST = (
    "055ce243071129412e9dd0b3b69a21654033a9b723d874b2015c774fac1553d9"
    "713be561ca86f74e4f16f22e664fc17a79f30caa5ad2c04fbc447549c2810fae"
)
READ_OBJECT_FILE = r"""
    use JSON::PP;
    defined(do $ARGV[0]) or die "cannot read $ARGV[0]: $@\n";
    print encode_json({
        program => $exename,
        flags => "$bench_flags $bench_cflags",
        sources => %sources ? \%sources : {$exename => \@sources},
    });
"""


@dataclass
class Workload:
    arguments: str
    options: str = ""  # as in a list of programs
    helper: str = ""  # another of its programs, run first to make the input


WORKLOADS = {
    "500.perlbench_r": Workload("-I. -I./lib makerand.pl", "-DSPEC_LINUX_{system}"),
    "502.gcc_r": Workload("t1.c -O3 -finline-limit=50000 -o t1.s", "--output=t1.s"),
    "505.mcf_r": Workload("inp.in", "--output=mcf.out"),
    "519.lbm_r": Workload("20 reference.dat 0 1 100_100_130_cf_a.of"),
    "525.x264_r": Workload(
        "--dumpyuv 50 --frames 156 -o BuckBunny_New.264 BuckBunny.yuv 1280x720",
        "--output=BuckBunny_New.264 --ignore=fps",
        helper="ldecod_r -i BuckBunny.264 -o BuckBunny.yuv",
    ),
    "538.imagick_r": Workload(
        "-limit disk 0 test_input.tga -shear 25 -resize 640x480 -negate -alpha Off test_output.tga",
        "--output=test_output.tga",
    ),
    "544.nab_r": Workload("hkrdenq 1930344093 1000"),
    "557.xz_r": Workload(f"cpu2006docs.tar.xz 4 {XZ_DIGEST} 1548636 1555348 0"),
}


def prepare_one(home: Path, workload: Workload, target: str) -> str:
    """Copies its inputs to a folder of its own, and returns its line of the list."""
    about = json.loads(execute(["perl", "-e", READ_OBJECT_FILE, str(home / "Spec/object.pm")])[0])
    source = home / "src"

    def compiler_words(program: str) -> list[str]:
        flags = ["-I.", *shlex.split(f"{COMMON_FLAGS} {about['flags']}")]
        flags = [f"-I{source / flag[2:]}" if flag.startswith("-I") else flag for flag in flags]
        return [*(str(source / file) for file in about["sources"][program]), *flags]

    folder = PROGRAMS.parent / home.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for file in (*home.glob("data/all/input/*"), *home.glob("data/test/input/*")):
        execute(["cp", "-rL", "--no-preserve=mode", str(file), str(folder)])
    if workload.helper:
        helper, *arguments = shlex.split(workload.helper)
        execute(["clang-22", "-O2", *compiler_words(helper), "-lm", "-o", helper], folder)
        execute([f"./{helper}", *arguments], folder)
    words = shlex.join([home.name, f"--folder={folder}", *compiler_words(about["program"])])
    options = workload.options.format(system="X64" if target == "x86_64" else "AARCH64")
    return f"{words} {options} -- {workload.arguments}\n"


def prepare(benchspec: Path, target: str) -> Path:
    cpu = (benchspec / "CPU" if (benchspec / "CPU").is_dir() else benchspec).resolve()
    found = [name for name in WORKLOADS if (cpu / name / "Spec/object.pm").is_file()]
    if not found:
        raise BenchmarkError(
            f"{benchspec} has no benchmark such as 505.mcf_r; "
            "set SPEC_BENCHSPEC_FOLDER to SPEC CPU 2017's benchspec folder"
        )
    for name in sorted(WORKLOADS.keys() - found):
        print(f"{name} is not in {cpu}; leaving it out")
    lines = [prepare_one(cpu / name, WORKLOADS[name], target) for name in found]
    PROGRAMS.write_text("".join(lines))
    return PROGRAMS
