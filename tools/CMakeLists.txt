find_package(CLI11 REQUIRED)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(warpsmith_cli ${cli_sources})
set_target_properties(warpsmith_cli PROPERTIES OUTPUT_NAME warpsmith)
target_link_libraries(warpsmith_cli PRIVATE warpsmith warpsmith_private CLI11::CLI11 TBB::tbb)

option(WARPSMITH_AUDIT "Build warpsmith-audit, which needs Clang's libraries" ON)
if(WARPSMITH_AUDIT)
  add_subdirectory(audit)
endif()
