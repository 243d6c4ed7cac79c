# cmake -B out --toolchain cortex-m3.cmake -DLULL_URL=<a git URL or path of Lull>
# cmake --build out --target run
cmake_minimum_required(VERSION 3.21)
project(devices C CXX)

if(NOT LULL_URL)
  message(FATAL_ERROR "Say where to fetch Lull from: -DLULL_URL=<git URL or path>")
endif()
include(FetchContent)
FetchContent_Declare(lull GIT_REPOSITORY ${LULL_URL} GIT_TAG main SOURCE_SUBDIR gc)
FetchContent_MakeAvailable(lull)

add_executable(devices main.cpp)
target_compile_features(devices PRIVATE cxx_std_17)
target_compile_options(devices PRIVATE -O2 -Wall -Wextra -fno-exceptions -fno-rtti)
target_link_libraries(devices lull::lull -l:lull-picolibc.ld)
# Linked as C, so that no C++ library is asked for.
set_target_properties(devices PROPERTIES LINKER_LANGUAGE C)

add_custom_target(run
  timeout --foreground 100 qemu-system-arm -M mps2-an385 -accel tcg -nic none -display none
    -semihosting-config enable=on,target=native -kernel $<TARGET_FILE:devices>
  DEPENDS devices VERBATIM)
