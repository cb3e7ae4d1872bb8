# The toolchain file for AArch64.
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(loader ld-linux-aarch64.so.1)
include(${CMAKE_CURRENT_LIST_DIR}/cross.cmake)
