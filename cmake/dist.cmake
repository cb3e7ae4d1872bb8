# The target `dist`: the runtime's sources, with all that LLVM makes for them under prebuilt/.
set(prebuilt ${version_header} ${schemas} ${linalg_table})
foreach(target ${tjit_targets})
  foreach(level ${tjit_${target}_levels})
    list(APPEND prebuilt ${PROJECT_BINARY_DIR}/lib/tjit/${level}.pack)
  endforeach()
endforeach()
add_custom_target(dist VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND cmake/make-dist mlir-tjit-${PROJECT_VERSION} ${PROJECT_BINARY_DIR} ${prebuilt})
add_dependencies(dist generator-version tjit-builtin)
