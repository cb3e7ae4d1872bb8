# Links the object HOST with an installed libtjit-engine, and then with the flags in MLIR.
cmake_minimum_required(VERSION 3.25)
project(host CXX)
find_package(tjit REQUIRED)
separate_arguments(MLIR)
add_executable(host ${HOST})
set_target_properties(host PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(host tjit::engine-static ${MLIR})
