find_package(GTest REQUIRED)

# Tests compile several times faster unoptimized, and the work that they check happens in the library.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(warpsmith_test_support STATIC ${support_sources})
target_link_libraries(warpsmith_test_support PUBLIC
  warpsmith_measure warpsmith_internal GTest::gmock GTest::gtest dependency::proj dependency::cuda_header)

find_program(WARPSMITH_NEWEST_PTXAS ptxas NO_DEFAULT_PATH PATHS ${python_prefix}/newest-ptxas/nvidia/cu13/bin)

# These suites test compiled code, however few their points. The Python suites run as users do.
set(test_environment
  WARPSMITH_INTERPRET=never
  WARPSMITH_SOURCE_DIR=${PROJECT_SOURCE_DIR}
  WARPSMITH_PTXAS=${WARPSMITH_PTXAS}
  WARPSMITH_NEWEST_PTXAS=$<$<BOOL:${WARPSMITH_NEWEST_PTXAS}>:${WARPSMITH_NEWEST_PTXAS}>
  WARPSMITH_QUALIFICATION_DIR=${PROJECT_BINARY_DIR}/no-qualifications
  WARPSMITH_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

# One program a folder, NAME_tests, made of the folder's *_test.cpp. A folder that needs more has a
# CMakeLists.txt of its own, which is read afterwards.
foreach(folder base registry ir emit projections runtime raster gpu)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE warpsmith_test_support GTest::gtest_main)
    add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${test_environment}" LABELS ${folder})
  endif()
endforeach()

file(GLOB extra_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS extra_lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
