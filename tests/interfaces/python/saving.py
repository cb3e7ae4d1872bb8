# A saved module works in another process, with its checks and with new callbacks.
# RUN: %python %s save %t && %python %s load %t
import sys
from pathlib import Path

import numpy as np
import tjit
from checks import ADD, assert_flat, raises, same

TEXT = ADD + """
func.func private @host(tensor<?xf32>) -> f32
func.func @ask(%t: tensor<?xf32>) -> f32 {
  %twice = call @add(%t, %t) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %x = call @host(%twice) : (tensor<?xf32>) -> f32
  return %x : f32
}"""
action, path = sys.argv[1:]
if action == "save":
    Path(path).write_bytes(tjit.save(tjit.compile(TEXT, saveable=True, symbols={"host": len})))
    with raises(ValueError, "saveable=True"):
        tjit.save(tjit.compile(ADD))
    sys.exit()

x, saved = np.arange(4, dtype=np.float32), Path(path).read_bytes()
for source in path, saved:
    module = tjit.load(source, symbols={"host": np.sum})
    same(module.add(x, x), 2 * x)
    assert module.ask(x) == 12 and tjit.save(module) == saved
    with raises(tjit.CheckError, "^<string>:2:10: .* 4 and 3$"):
        module.add(x, x[1:])
with raises(tjit.CompileError, "unresolved symbol .*host"):
    tjit.load(saved)
with raises(tjit.CompileError, "damaged|cut"):
    tjit.load(saved[:-9], symbols={"host": np.sum})

failing = tjit.load(saved, symbols={"host": lambda t: t[9]})


def fail():
    with raises(IndexError):
        failing.ask(x)


assert_flat(fail)
