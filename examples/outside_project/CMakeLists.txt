# A project of its own, which builds against an installed Warpsmith:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(outside_project LANGUAGES CXX)

find_package(warpsmith 0.1 REQUIRED)
add_executable(outside_project main.cpp)
target_link_libraries(outside_project PRIVATE warpsmith::warpsmith)
