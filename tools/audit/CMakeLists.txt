# Clang needs the shared LLVM, which cannot live in one process with the static copy inside libwarpsmith. So
# this program takes the objects of the layers that it uses, and not the library.
find_library(WARPSMITH_CLANG_LIBRARY clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIRS})
find_path(WARPSMITH_CLANG_RESOURCE_DIR include/__clang_cuda_runtime_wrapper.h REQUIRED
  HINTS ${LLVM_LIBRARY_DIRS} PATH_SUFFIXES clang/${LLVM_VERSION_MAJOR})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpsmith_audit ${sources})
set_target_properties(warpsmith_audit PROPERTIES OUTPUT_NAME warpsmith-audit)
target_include_directories(warpsmith_audit SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(warpsmith_audit PRIVATE
  warpsmith_base warpsmith_registry warpsmith_ir CLI11::CLI11 ${WARPSMITH_CLANG_LIBRARY} LLVM)
install(TARGETS warpsmith_audit)

set_source_files_properties(toolkit.cpp PROPERTIES COMPILE_DEFINITIONS
  "WARPSMITH_CUDA_ROOT=\"${WARPSMITH_CUDA_ROOT}\";WARPSMITH_CLANG_RESOURCE_DIR=\"${WARPSMITH_CLANG_RESOURCE_DIR}\"")
set_property(SOURCE toolkit.cpp APPEND PROPERTY COMPILE_DEFINITIONS WARPSMITH_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang++")
# The time of a run is spent inside Clang, and the sources compile much faster unoptimized.
target_compile_options(warpsmith_audit PRIVATE -O0)
