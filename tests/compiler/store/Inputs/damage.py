"""Damages a record in many ways, and checks that the command never accepts it.

Usage: damage.py FOLDER COMMAND...
"""

import subprocess
import sys
from pathlib import Path

(record,) = Path(sys.argv[1]).iterdir()
whole = record.read_bytes()
cuts = [whole[:size] for size in (0, 7, 72, len(whole) // 2, len(whole) - 1)]
# Each field of the header, and then a sample of the rest.
places = [*range(0, 96, 8), *range(96, len(whole), len(whole) // 12), len(whole) - 1]
flips = [whole[:at] + bytes([whole[at] ^ 1 << at % 7]) + whole[at + 1:] for at in places]
for damaged in cuts + flips:
    record.write_bytes(damaged)
    result = subprocess.run([*sys.argv[2:], "--no-generate"], capture_output=True, text=True)
    assert result.returncode == 1 and not result.stdout, result
    assert "has damaged files" in result.stderr, result
