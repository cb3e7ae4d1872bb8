# Sets tjit_targets from src/target/list.h, and for each of them tjit_TARGET_levels: the names of
# its CPU levels' libraries, from its cpus.c.
function(read_names file pattern result)
  set(path ${PROJECT_SOURCE_DIR}/src/target/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX MATCHALL ${pattern} names "${text}")
  list(TRANSFORM names REPLACE ${pattern} "\\1")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

read_names(list.h " X\\(([a-z0-9_]+)\\)" tjit_targets)
foreach(target ${tjit_targets})
  read_names(${target}/cpus.c "\\.library = \"([^\"]+)\"" tjit_${target}_levels)
endforeach()
