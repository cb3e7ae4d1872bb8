# Two Debian packages, from the components of install.cmake. Dependencies are stated here, as
# dpkg-shlibdeps takes minutes to read libMLIR.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME mlir-tjit)
set(CPACK_PACKAGE_CONTACT "The mlir-tjit authors" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/strip-package.cmake)
set(CPACK_TJIT_STRIP ${CMAKE_STRIP})
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc_version)
string(REGEX MATCH "[0-9.]+" libc_version "${libc_version}")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME mlir-tjit)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS "libc6 (>= ${libc_version})")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "mlir-tjit-generator, qemu-user")
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The command, the library and its headers. They need no LLVM.")

# The runtime refuses a generator that was built from other sources.
set(CPACK_DEBIAN_GENERATOR_PACKAGE_NAME mlir-tjit-generator)
set(CPACK_DEBIAN_GENERATOR_PACKAGE_DEPENDS
    "mlir-tjit (= ${PROJECT_VERSION}), libllvm22, libmlir-22, libcapstone4, libstdc++6, libgcc-s1")
set(CPACK_DEBIAN_GENERATOR_DESCRIPTION
    "The generator, which makes templates for ops outside the built-in library.")

include(CPack)
