# A firmware's build, with the targets that the kernel's own CMakeLists.txt gives and expects.
cmake_minimum_required(VERSION 3.18)
project(firmware C)

add_library(freertos_config INTERFACE)
target_include_directories(freertos_config INTERFACE ..)
add_library(freertos_kernel STATIC ../double/kernel.c)
target_include_directories(freertos_kernel PUBLIC ../double)
target_link_libraries(freertos_kernel PUBLIC freertos_config)

add_subdirectory(../../../gc lull)
add_executable(firmware ../../docs/freertos/first.c ../board.c)
target_include_directories(firmware PRIVATE ${SAMPLES})
target_link_libraries(firmware PRIVATE lull::freertos)
