# The installed tree holds no absolute path of its own, so it can be moved. Its components are
# `runtime`, the default, which needs no LLVM, and `generator`.
include(CMakePackageConfigHelpers)

# The flags come from the program's --help; a cross build asks the host's.
function(install_man_page name component)
  set(path $<TARGET_FILE:${name}>)
  if(CMAKE_CROSSCOMPILING)
    set(path ${TJIT_HOST_BUILD}/bin/${name})
  endif()
  set(page ${PROJECT_BINARY_DIR}/man/${name}.1)
  add_custom_command(OUTPUT ${page} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/man/${name}.1.in -DOUTPUT=${page}
            -DPROGRAM=${path}
            -DVERSION=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/man-page.cmake
    DEPENDS ${path} man/${name}.1.in cmake/man-page.cmake)
  add_custom_target(${name}-man ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION share/man/man1 COMPONENT ${component})
endfunction()

set_target_properties(tjit-shared PROPERTIES EXPORT_NAME tjit)
set_target_properties(tjit-static PROPERTIES EXPORT_NAME static)
install(TARGETS tjit-shared tjit-static EXPORT tjit DESTINATION lib)
install(TARGETS mlir-tjit DESTINATION bin)
install(DIRECTORY include/ DESTINATION include)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/mlir-tjit)
install(DIRECTORY docs examples DESTINATION share/doc/mlir-tjit
        REGEX "/(build|__pycache__)$" EXCLUDE)
if(NOT CMAKE_CROSSCOMPILING OR EXISTS ${TJIT_HOST_BUILD}/bin)
  install_man_page(mlir-tjit runtime)
endif()

if(TARGET mlir-tjit-gen)
  install(TARGETS mlir-tjit-gen DESTINATION bin COMPONENT generator)
  install(FILES LICENSE DESTINATION share/doc/mlir-tjit-generator COMPONENT generator)
  install_man_page(mlir-tjit-gen generator)
endif()

install(EXPORT tjit NAMESPACE tjit:: FILE tjit-config.cmake DESTINATION lib/cmake/tjit)
write_basic_package_version_file(tjit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tjit-config-version.cmake DESTINATION lib/cmake/tjit)

configure_file(cmake/tjit.pc.in tjit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tjit.pc DESTINATION lib/pkgconfig)

if(PROJECT_IS_TOP_LEVEL AND NOT TJIT_HOST_BUILD)
  include(${CMAKE_CURRENT_LIST_DIR}/package.cmake)
endif()
