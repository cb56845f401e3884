cmake_minimum_required(VERSION 3.25)
project(warpsmith VERSION 0.1.0 LANGUAGES C CXX)

option(WARPSMITH_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(WARPSMITH_WERROR "Treat compiler warnings as errors" OFF)
set(WARPSMITH_SANITIZE "" CACHE STRING "The value of -fsanitize=, or empty")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

# One shared library holds every layer and a private copy of LLVM. Exported LLVM symbols would collide with
# the LLVM inside Triton or numba, so the version script lets only our own names out. Of those, the
# compiler hides all that the public headers do not declare.
add_library(warpsmith SHARED)
add_library(warpsmith::warpsmith ALIAS warpsmith)
target_include_directories(warpsmith PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(warpsmith PUBLIC cxx_std_20)
target_link_options(warpsmith PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
  LINKER:--exclude-libs,ALL LINKER:--gc-sections)
set_target_properties(warpsmith PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
if(NOT SKBUILD)
  # A wheel cannot hold the links that a versioned name needs.
  set_target_properties(warpsmith PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()

# The same objects as an archive, for the tests of what the shared library does not export.
add_library(warpsmith_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(warpsmith_internal PUBLIC warpsmith_private)
target_link_options(warpsmith_internal INTERFACE LINKER:--exclude-libs,ALL LINKER:--gc-sections)

# Makes the object library warpsmith_NAME of every source below the calling folder.
function(warpsmith_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(warpsmith_${name} OBJECT ${sources} ${PROJECT_SOURCE_DIR}/include/warpsmith/error.h)
  set_target_properties(warpsmith_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(warpsmith_${name} PUBLIC warpsmith_private PRIVATE ${ARGN})
  target_link_libraries(warpsmith PRIVATE $<BUILD_INTERFACE:warpsmith_${name}>)
  target_link_libraries(warpsmith_internal PRIVATE warpsmith_${name})
endfunction()

foreach(folder base registry ir emit projections runtime geometry raster tools python)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

include(cmake/Install.cmake)

if(WARPSMITH_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
