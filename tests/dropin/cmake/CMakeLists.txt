# A project that has a copy of Lull in lull/.
cmake_minimum_required(VERSION 3.18)
project(user C)
add_subdirectory(lull/gc)
add_executable(first first.c)
target_link_libraries(first lull::lull)
add_executable(boehm boehm.c)
target_link_libraries(boehm lull::gc)
