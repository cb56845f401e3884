# What `cmake --install`, CPack and a wheel contain.

if(SKBUILD)
  # Everything sits in the package's folder. Libraries outside the system's folders are found where they were
  # linked from, until auditwheel copies them in.
  set_target_properties(warpsmith warpsmith_python warpsmith_cli PROPERTIES
    INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS warpsmith warpsmith_python warpsmith_cli
    LIBRARY DESTINATION warpsmith RUNTIME DESTINATION warpsmith)

  # libproj reads only the database of its own release, so take the one installed with its header.
  find_file(WARPSMITH_PROJ_DATABASE proj.db REQUIRED NO_DEFAULT_PATH PATHS ${PROJ_INCLUDE_DIR}/../share/proj)
  # The files that +init= names come with it. Grids do not.
  cmake_path(GET WARPSMITH_PROJ_DATABASE PARENT_PATH proj_data)
  file(GLOB init_files ${proj_data}/ITRF* ${proj_data}/nad[28][37] ${proj_data}/world ${proj_data}/GL27)
  install(FILES ${WARPSMITH_PROJ_DATABASE} ${init_files} DESTINATION warpsmith/proj)
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(warpsmith_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
foreach(target warpsmith warpsmith_cli warpsmith_audit)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endforeach()

# The libraries of a conda environment need its C++ runtime, which may be newer than that of a user's compiler.
cmake_path(GET PROJ_LIBRARY PARENT_PATH proj_folder)
if(EXISTS ${proj_folder}/../conda-meta)
  target_link_libraries(warpsmith INTERFACE $<INSTALL_INTERFACE:${proj_folder}/libstdc++.so.6>)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/warpsmith)
install(TARGETS warpsmith EXPORT warpsmith)
install(TARGETS warpsmith_cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
# The public headers need no other package, so the exported target is the whole configuration.
install(EXPORT warpsmith NAMESPACE warpsmith:: FILE warpsmith-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(warpsmith-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/warpsmith-config-version.cmake DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME warpsmith-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
