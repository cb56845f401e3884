# The build transpiles PTX with the program that it has just made, and compiles the result into two test
# programs: one that assembles what the C++ rebuilds, and one that runs it beside the original on a GPU.
function(transpile name ptx)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${ptx} warpsmith warpsmith_cli VERBATIM
    COMMAND warpsmith_cli ptx transpile ${ptx} ${ARGN} --function rebuild_${name} -o ${name}.cpp)
  target_sources(transpiled PRIVATE ${name}.cpp)
endfunction()

# The jobs are those of gpu_test.cpp.
function(transpile_job name)
  set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx)
  add_custom_command(OUTPUT ${ptx} DEPENDS warpsmith warpsmith_cli VERBATIM
    COMMAND ${CMAKE_COMMAND} -E env ${test_environment} $<TARGET_FILE:warpsmith_cli>
      emit ${ARGN} --target sm_75 --points-per-thread 1 > ${ptx})
  transpile(${name} ${ptx})
endfunction()

add_library(transpiled STATIC)
target_link_libraries(transpiled PUBLIC warpsmith_private)
transpile(kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels.ptx)
transpile(typed ${CMAKE_CURRENT_SOURCE_DIR}/typed.ptx)
transpile(old ${CMAKE_CURRENT_SOURCE_DIR}/old.ptx --target sm_75)
transpile(modifier_order ${CMAKE_CURRENT_SOURCE_DIR}/modifier_order.ptx)
transpile_job(mollweide --pipeline "+proj=moll +R=6371000" --transcendentals native)

add_executable(transpile_tests host_test.cpp)
add_executable(transpile_gpu_tests gpu_test.cpp)
foreach(program transpile transpile_gpu)
  target_link_libraries(${program}_tests PRIVATE transpiled warpsmith_test_support GTest::gtest_main)
  add_test(NAME ${program} COMMAND ${program}_tests --gtest_brief=1)
  set_tests_properties(${program} PROPERTIES ENVIRONMENT "${test_environment}")
endforeach()
set_tests_properties(transpile_gpu PROPERTIES LABELS gpu)
