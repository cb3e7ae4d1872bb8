# Cross-compiles for CMAKE_SYSTEM_PROCESSOR, whose dynamic linker is `loader`, with Debian's toolchain.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu-gcc)

# Programs find Debian's libraries for the target by themselves, so that plain QEMU runs them.
set(TJIT_EMULATOR_LIBRARIES /usr/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu/lib CACHE STRING
    "Where programs look for the C library; empty for programs that will run on real hardware")
if(TJIT_EMULATOR_LIBRARIES)
  string(JOIN "," CMAKE_EXE_LINKER_FLAGS_INIT -Wl --disable-new-dtags
         -rpath=${TJIT_EMULATOR_LIBRARIES} --dynamic-linker=${TJIT_EMULATOR_LIBRARIES}/${loader})
endif()
