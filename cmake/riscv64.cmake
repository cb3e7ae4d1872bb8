# The toolchain file for RISC-V.
set(CMAKE_SYSTEM_PROCESSOR riscv64)
set(loader ld-linux-riscv64-lp64d.so.1)
include(${CMAKE_CURRENT_LIST_DIR}/cross.cmake)
