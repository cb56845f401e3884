# Compiler and linker settings that hold for every target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# A change inside the shared library does not relink the programs that use it.
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  # Relative paths let checkouts in different folders share one cache. A toolchain inside the checkout would have
  # another relative path from each build folder, and those could then share nothing.
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${CMAKE_CXX_COMPILER}" toolchain_is_inside)
  if(NOT toolchain_is_inside)
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
  endif()
endif()

find_program(LLD ld.lld HINTS /usr/lib/llvm-22/bin)
if(LLD)
  cmake_path(GET LLD PARENT_PATH lld_folder)
  add_link_options(-B${lld_folder} -fuse-ld=lld)
endif()

# LLVM's package names libraries that the parts we take of it never call.
add_link_options(LINKER:--as-needed)

# Results must not depend on whether the host compiler fuses a product with a sum.
add_compile_options(-ffp-contract=off -fno-semantic-interposition -Wall -Wextra
  -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside libstdc++'s own std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # From GCC 13 on, this takes any reference returned by a call with a temporary argument for a dangling one.
  add_compile_options($<$<VERSION_GREATER_EQUAL:${CMAKE_CXX_COMPILER_VERSION},13>:-Wno-dangling-reference>)
endif()
if(WARPSMITH_WERROR)
  add_compile_options(-Werror)
endif()
if(WARPSMITH_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -DNDEBUG")
  add_compile_options(-fsanitize=${WARPSMITH_SANITIZE} -fno-sanitize-recover=all -fno-sanitize=vptr)
  add_link_options(-fsanitize=${WARPSMITH_SANITIZE})
endif()
