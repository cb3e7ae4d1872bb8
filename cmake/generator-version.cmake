# Writes OUTPUT, a header with a digest of everything that decides what the generator makes.
# The runtime sends it when it starts the generator, so that two builds never talk.
# Usage: cmake -DOUTPUT=FILE "-DSOURCES=FILE;..." -P generator-version.cmake
foreach(source ${SOURCES})
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING ${digest} 0 16 digest)
file(WRITE ${OUTPUT}
     "/* Made by cmake/generator-version.cmake. */\n#define GENERATOR_VERSION 0x${digest}U\n")
