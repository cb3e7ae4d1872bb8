# Runs GENERATOR on SOURCE for LEVEL, giving OUTPUT, unless the outcome is in the cache: the folder
# that the environment's TJIT_BUILD_CACHE names, or else one beside OUTPUT.
get_filename_component(src ${CMAKE_CURRENT_LIST_DIR}/../src ABSOLUTE)
get_filename_component(cache ${OUTPUT}/../cache ABSOLUTE)
if(NOT "$ENV{TJIT_BUILD_CACHE}" STREQUAL "")
  set(cache $ENV{TJIT_BUILD_CACHE})
endif()

# Everything that can change a template's bytes.
file(GLOB inputs ${src}/gen/*.[ch] ${src}/gen/*.cpp ${src}/target/gen/*.[ch] ${src}/target/*/gen/*.c
     ${src}/target/*/holes.[ch] ${src}/target/*/cpus.c ${src}/target/cpu.h ${src}/template/*.h)
list(FILTER inputs EXCLUDE REGEX "/(main|library|listing|show)\\.[ch]$")
file(REAL_PATH ${LLVM} llvm)
file(TIMESTAMP ${llvm} digest UTC)
file(STRINGS ${src}/ir/ir.h numbering REGEX "^    EFFECT_")
foreach(input ${inputs} ${src}/base/hash.h ${SOURCE})
  file(SHA1 ${input} hash)
  string(APPEND digest ${hash})
endforeach()
string(SHA1 digest "${digest}${numbering}")

set(cached ${cache}/${digest}.${LEVEL}.pack)
file(MAKE_DIRECTORY ${cache})
file(LOCK ${cached}.lock)
if(NOT EXISTS ${cached})
  execute_process(COMMAND ${GENERATOR} --cpu=${LEVEL} ${SOURCE} -o ${cached} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "mlir-tjit-gen failed on ${SOURCE} for ${LEVEL}: ${status}")
  endif()
endif()
file(COPY_FILE ${cached} ${OUTPUT} ONLY_IF_DIFFERENT)
