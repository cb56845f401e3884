find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)

# All measuring code. It calls the public API, which its user links: the program, or a test. It runs libproj
# itself, as the baseline.
file(GLOB measure_sources CONFIGURE_DEPENDS measure/*.cpp)
add_library(warpsmith_measure STATIC ${measure_sources})
target_link_libraries(warpsmith_measure PUBLIC warpsmith_private PRIVATE dependency::proj)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(warpsmith_cli ${cli_sources})
set_target_properties(warpsmith_cli PROPERTIES OUTPUT_NAME warpsmith)
target_link_libraries(warpsmith_cli PRIVATE warpsmith_measure warpsmith warpsmith_base CLI11::CLI11)
target_link_libraries(warpsmith_cli PRIVATE FastFloat::fast_float)
# These run for every row of a table.
set_source_files_properties(cli/io/number.cpp cli/io/row.cpp cli/io/table.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# So that the search for the shortest digits is inlined.
set_source_files_properties(cli/io/number.cpp PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY)
# The C library's iconv serves. A conda environment puts GNU libiconv's header first, which renames the functions.
target_compile_definitions(warpsmith_cli PRIVATE libiconv=iconv libiconv_open=iconv_open libiconv_close=iconv_close)

option(WARPSMITH_AUDIT "Build warpsmith-audit, which needs Clang's libraries" ON)
if(WARPSMITH_AUDIT)
  add_subdirectory(audit)
endif()
# The benchmark carries its cases.
foreach(name cases real_jobs)
  file(READ cli/bench/${name}.json text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/bench/${name}.json)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"json(@text@)json\"\n" @ONLY)
endforeach()
set_source_files_properties(cli/bench/cases.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
