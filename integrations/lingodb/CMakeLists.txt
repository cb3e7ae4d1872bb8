# The pack of util's templates, and a CMake file that gives LingoDB's build the back end. Only
# `make lingodb` and the tests build them.
set(folder ${PROJECT_BINARY_DIR}/lingodb)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_custom_command(OUTPUT ${folder}/util.pack VERBATIM
  COMMAND mlir-tjit-gen --pack ${here}/uses.mlir --templates=${here}/util.mlir
          -o ${folder}/util.pack
  DEPENDS mlir-tjit-gen mlir-tjit util.mlir uses.mlir
  COMMENT "Generating templates: LingoDB's util dialect")
add_custom_target(tjit-lingodb DEPENDS ${folder}/util.pack tjit-static)
configure_file(tjit-lingodb.cmake.in ${folder}/tjit-lingodb.cmake @ONLY)

# What the tests run in place of LingoDB.
enable_language(CXX)
add_executable(lingodb-host EXCLUDE_FROM_ALL compiler.c util.c
               ${PROJECT_SOURCE_DIR}/tests/integrations/lingodb/Inputs/host.c)
set_target_properties(lingodb-host PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${folder})
target_include_directories(lingodb-host PRIVATE ..)
target_include_directories(lingodb-host SYSTEM PRIVATE ${TJIT_LLVM_PREFIX}/include)
target_link_directories(lingodb-host PRIVATE ${TJIT_LLVM_PREFIX}/lib)
target_link_libraries(lingodb-host PRIVATE tjit-static MLIRCAPIArith MLIRCAPIControlFlow
                      MLIRCAPIFunc MLIRCAPIMemRef MLIRCAPISCF MLIRCAPIIR MLIR LLVM)
add_dependencies(lingodb-host tjit-lingodb)
