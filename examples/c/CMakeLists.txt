cmake_minimum_required(VERSION 3.16)
project(host C)

find_package(terrace REQUIRED)
add_executable(host host.c)
target_link_libraries(host terrace::terrace)
