# The built-in library: a pack for each file here and each CPU level, merged by level and embedded.
set(pack_dir ${PROJECT_BINARY_DIR}/lib/tjit)
if(TJIT_HOST_BUILD)
  set(pack_dir ${TJIT_HOST_BUILD}/lib/tjit)
endif()

option(TJIT_ONE_TARGET "Hold only the templates of the machine that the runtime is built for" OFF)
set(levels "")
foreach(target ${tjit_targets})
  if(NOT TJIT_ONE_TARGET OR target STREQUAL CMAKE_SYSTEM_PROCESSOR)
    list(APPEND levels ${tjit_${target}_levels})
  endif()
endforeach()

file(GLOB template_sources CONFIGURE_DEPENDS *.mlir)
file(MAKE_DIRECTORY ${pack_dir})
set(libraries "")
foreach(level ${levels})
  list(APPEND libraries ${pack_dir}/${level}.pack)
  if(TJIT_HOST_BUILD)
    continue()
  endif()
  set(parts "")
  foreach(source ${template_sources})
    get_filename_component(name ${source} NAME_WLE)
    set(part ${CMAKE_CURRENT_BINARY_DIR}/${name}.${level}.pack)
    list(APPEND parts ${part})
    add_custom_command(
      OUTPUT ${part}
      COMMAND ${CMAKE_COMMAND} -DGENERATOR=$<TARGET_FILE:mlir-tjit-gen> -DLEVEL=${level}
              -DSOURCE=${source} -DOUTPUT=${part} -DLLVM=${TJIT_LIBRARY_LLVM}
              -P ${CMAKE_CURRENT_SOURCE_DIR}/generate.cmake
      DEPENDS mlir-tjit-gen ${source} generate.cmake
      COMMENT "Generating templates: ${name} for ${level}"
      VERBATIM)
  endforeach()
  add_custom_command(
    OUTPUT ${pack_dir}/${level}.pack
    COMMAND mlir-tjit-gen --cpu=${level} ${parts} -o ${pack_dir}/${level}.pack
    DEPENDS ${parts}
    COMMENT "Merging the built-in library for ${level}"
    VERBATIM)
endforeach()

add_library(tjit-builtin OBJECT packs.S)
list(JOIN levels "\",\"" names)
target_compile_definitions(tjit-builtin PRIVATE PACK_DIR="${pack_dir}" PACK_NAMES="${names}")
set_source_files_properties(packs.S PROPERTIES OBJECT_DEPENDS "${libraries}")

# For `mlir-tjit-gen --list` and `--show`.
install(FILES ${libraries} DESTINATION lib/tjit COMPONENT generator)
