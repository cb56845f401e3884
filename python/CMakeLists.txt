# The Python package. In the build tree it is build/python/warpsmith: the module, and links to the sources.
option(WARPSMITH_PYTHON "Build the Python package" ${PROJECT_IS_TOP_LEVEL})
# An interpreter that was built without a sanitizer cannot load a module that has one.
if(NOT WARPSMITH_PYTHON OR WARPSMITH_SANITIZE)
  return()
endif()

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(Python_Development.Module_FOUND)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs Python's headers and nanobind for ${Python_EXECUTABLE}. "
    "Install them, or configure with -DWARPSMITH_PYTHON=OFF.")
endif()

set(package ${PROJECT_BINARY_DIR}/python/warpsmith)
file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
# From Python 3.12 on, one module serves every later version.
nanobind_add_module(warpsmith_python STABLE_ABI NB_DOMAIN warpsmith NB_SUPPRESS_WARNINGS ${native_sources})
set_target_properties(warpsmith_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(warpsmith_python PRIVATE warpsmith warpsmith_private)

file(GLOB python_sources CONFIGURE_DEPENDS warpsmith/*.py warpsmith/*.pyi warpsmith/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS python_sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
