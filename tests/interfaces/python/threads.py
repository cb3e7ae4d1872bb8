# Compiled code runs without the GIL, and threads may compile and call at once.
# RUN: %python %s
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tjit
from checks import ADD, raises, same

# With the GIL, nothing could answer it.
wait = tjit.compile("""
llvm.func @wait(%asks: !llvm.ptr, %answer: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.store volatile %one, %asks : i32, !llvm.ptr
  llvm.br ^again
^again:
  %seen = llvm.load volatile %answer : !llvm.ptr -> i32
  %done = llvm.icmp "eq" %seen, %one : i32
  llvm.cond_br %done, ^end, ^again
^end:
  llvm.return
}""").wait
asks, answer = np.zeros((2, 1), np.int32)
waiter = threading.Thread(target=wait, args=(asks, answer))
waiter.start()
while not asks[0]:
    os.sched_yield()
answer[0] = 1
waiter.join()

shared = tjit.compile(ADD)


def work(size):
    x = np.arange(size, dtype=np.float32)
    for module in shared, tjit.compile(ADD):
        same(module.add(x, x), 2 * x)
        with raises(tjit.CheckError, f"disagree: {size} and 1"):
            module.add(x, x[:1])


with ThreadPoolExecutor(4) as pool:
    list(pool.map(work, range(2, 300)))

ones = np.ones(4_000_000, np.float32)
for threads in 1, 2:
    before = len(os.listdir("/proc/self/task"))
    module = tjit.compile(ADD, threads=threads)
    assert module.add(ones, ones).min() == 2
    assert len(os.listdir("/proc/self/task")) > before or threads == 1
