# Cross-compiles for AArch64 with Debian's toolchain.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

# Programs find Debian's AArch64 libraries by themselves, so that plain qemu-aarch64 runs them.
set(TJIT_EMULATOR_LIBRARIES /usr/aarch64-linux-gnu/lib CACHE STRING
    "Where programs look for the C library; empty for programs that will run on real hardware")
if(TJIT_EMULATOR_LIBRARIES)
  string(JOIN "," CMAKE_EXE_LINKER_FLAGS_INIT -Wl --disable-new-dtags
         -rpath=${TJIT_EMULATOR_LIBRARIES}
         --dynamic-linker=${TJIT_EMULATOR_LIBRARIES}/ld-linux-aarch64.so.1)
endif()
