"""check-model.py NAME: writes a small network of the models suite here, and checks its answers."""

import subprocess
import sys
from pathlib import Path

from bench.model_files import Program, write_network
from bench.networks import SMALL

program = Program(sys.argv[1], Path(sys.argv[1]).resolve())
program.folder.mkdir()
write_network(program, SMALL)
command = ["mlir-tjit", str(program.bytecode), "--no-generate", *program.checked_flags]
sys.exit(subprocess.call(command))
