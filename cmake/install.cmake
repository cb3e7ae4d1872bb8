# The installed tree holds no absolute path of its own, so it can be moved.
include(CMakePackageConfigHelpers)

set_target_properties(tjit-shared PROPERTIES EXPORT_NAME tjit)
set_target_properties(tjit-static PROPERTIES EXPORT_NAME static)
install(TARGETS tjit-shared tjit-static EXPORT tjit DESTINATION lib)
install(TARGETS mlir-tjit DESTINATION bin)
if(TARGET mlir-tjit-gen)
  set_target_properties(mlir-tjit-gen PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS mlir-tjit-gen DESTINATION bin)
endif()
install(DIRECTORY include/ DESTINATION include)
install(FILES LICENSE DESTINATION share/doc/mlir-tjit)

install(EXPORT tjit NAMESPACE tjit:: FILE tjit-config.cmake DESTINATION lib/cmake/tjit)
write_basic_package_version_file(tjit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tjit-config-version.cmake DESTINATION lib/cmake/tjit)

configure_file(cmake/tjit.pc.in tjit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tjit.pc DESTINATION lib/pkgconfig)
