# Third-party code. Each layer names the ones that it may include.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(Threads REQUIRED)

add_library(warpsmith_private INTERFACE)
target_include_directories(warpsmith_private INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
target_link_libraries(warpsmith_private INTERFACE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

# Defines dependency::NAME for a C library that may come without a CMake package.
function(warpsmith_find_c_library name)
  string(TOUPPER ${name} prefix)
  find_path(${prefix}_INCLUDE_DIR ${name}.h REQUIRED)
  find_library(${prefix}_LIBRARY ${name} REQUIRED)
  add_library(dependency::${name} INTERFACE IMPORTED)
  target_include_directories(dependency::${name} INTERFACE ${${prefix}_INCLUDE_DIR})
  target_link_libraries(dependency::${name} INTERFACE ${${prefix}_LIBRARY})
endfunction()
warpsmith_find_c_library(proj)
warpsmith_find_c_library(xxhash)

# LLVM's package looks for libxml2, which none of these parts needs.
set(CMAKE_DISABLE_FIND_PACKAGE_LibXml2 ON)
find_package(LLVM 22.1 REQUIRED CONFIG PATHS /usr/lib/llvm-22)
llvm_map_components_to_libnames(llvm_libraries
  core passes bitreader linker orcjit nativecodegen NVPTXCodeGen NVPTXDesc NVPTXInfo)
add_library(dependency::llvm INTERFACE IMPORTED)
target_include_directories(dependency::llvm INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(dependency::llvm INTERFACE ${llvm_libraries})

if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/build/venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/build/venv/bin/python CACHE FILEPATH "The Python interpreter")
endif()
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.26)
  set(stable_abi Development.SABIModule)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter
  OPTIONAL_COMPONENTS Development.Module ${stable_abi})
cmake_path(GET Python_EXECUTABLE PARENT_PATH python_prefix)
cmake_path(GET python_prefix PARENT_PATH python_prefix)

# cuda.h, ptxas and libdevice come from NVIDIA's wheels in the Python environment, else from a toolkit.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import sys; print(';'.join(p + '/nvidia/cu13' for p in sys.path if p))"
  OUTPUT_VARIABLE cuda_wheel_roots OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(WARPSMITH_PTXAS ptxas REQUIRED
  HINTS ${cuda_wheel_roots} ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
file(REAL_PATH ${WARPSMITH_PTXAS} WARPSMITH_CUDA_ROOT)
cmake_path(GET WARPSMITH_CUDA_ROOT PARENT_PATH WARPSMITH_CUDA_ROOT)
cmake_path(GET WARPSMITH_CUDA_ROOT PARENT_PATH WARPSMITH_CUDA_ROOT)
find_path(WARPSMITH_CUDA_INCLUDE_DIR cuda.h REQUIRED HINTS ${WARPSMITH_CUDA_ROOT}/include)
find_file(WARPSMITH_LIBDEVICE libdevice.10.bc REQUIRED
  HINTS ${WARPSMITH_CUDA_ROOT}/nvvm/libdevice PATHS /usr/lib/nvidia-cuda-toolkit/libdevice)
add_library(dependency::cuda_header INTERFACE IMPORTED)
target_include_directories(dependency::cuda_header INTERFACE ${WARPSMITH_CUDA_INCLUDE_DIR})
target_link_libraries(dependency::cuda_header INTERFACE ${CMAKE_DL_LIBS})
