cmake_minimum_required(VERSION 3.18)
project(user C)
add_subdirectory(lull/gc)

add_executable(whole shuffle.c trade.c)
target_link_libraries(whole PRIVATE lull::plugin)
lull_check_image(whole)

add_library(forgotten STATIC trade.c)
add_executable(partial shuffle.c)
target_link_libraries(partial PRIVATE lull::plugin forgotten)
lull_check_image(partial)
