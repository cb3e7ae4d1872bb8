# Strips what CPack has staged. Unlike CPack's own stripping, it keeps the two symbols that GDB's
# JIT interface looks for.
file(GLOB_RECURSE staged ${CPACK_TEMPORARY_DIRECTORY}/*)
foreach(file ${staged})
  if(file MATCHES "/bin/[^/]+$|/libtjit(-engine)?\\.so[.0-9]*$" AND NOT IS_SYMLINK ${file})
    execute_process(COMMAND ${CPACK_TJIT_STRIP} --wildcard --keep-symbol=__jit_debug_* ${file}
                    COMMAND_ERROR_IS_FATAL ANY)
  elseif(file MATCHES "\\.a$")
    execute_process(COMMAND ${CPACK_TJIT_STRIP} --strip-debug ${file} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()
