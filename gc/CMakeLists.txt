# Gives lull::lull, and the layers lull::malloc and lull::gc, built with the caller's toolchain;
# for clang, lull::plugin and lull_check_image(); and after freertos_config, lull::freertos.
cmake_minimum_required(VERSION 3.18)
file(STRINGS include/lull/version.h version REGEX "define LULL_VERSION \"")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(lull VERSION ${version} LANGUAGES C)

option(LULL_DEBUG "Build the library with its checks for a program's mistakes" OFF)
option(LULL_SMP "Build the library, and what links it, for several CPUs or threads" OFF)
option(LULL_SMALL "Build the small, stop-the-world collector, without the layers" OFF)
get_filename_component(arch ../arch ABSOLUTE)
get_filename_component(ports ../ports ABSOLUTE)

function(lull_library name alias)
  add_library(${name} STATIC ${ARGN})
  add_library(lull::${alias} ALIAS ${name})
  set_target_properties(${name} PROPERTIES C_STANDARD 11 LULL_ITSELF ON)
  target_include_directories(${name} PUBLIC include)
  target_compile_definitions(${name} PRIVATE $<$<BOOL:${LULL_DEBUG}>:LULL_DEBUG>
    LULL_NO_BARRIER_IN_FILE)
  target_compile_definitions(${name} PUBLIC $<$<BOOL:${LULL_SMP}>:LULL_SMP>)
  target_compile_definitions(${name} PUBLIC $<$<BOOL:${LULL_SMALL}>:LULL_SMALL>)
  # As one word, or CMake would drop it as a repeat of the project's own -include.
  target_compile_options(${name} PRIVATE
    -include${arch}/any/inline.h -ffunction-sections -fdata-sections)
endfunction()

# Only one plan is linked. The small one has the folders named `small`, and lists what it shares.
if(LULL_SMALL)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS plan/small/shared.txt)
  file(STRINGS plan/small/shared.txt shared REGEX "^[a-z]")
  file(GLOB core RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${shared} */small/*.c)
else()
  # Not recursive, since a build folder may lie in here too.
  file(GLOB core RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS */*.c */*/*.c)
  list(FILTER core EXCLUDE REGEX "^compat/|/small/")
endif()
lull_library(lull lull ${core} ${arch}/any/side.c)
# Link-time optimisation cannot see the symbols that top-level assembly defines.
set_source_files_properties(${arch}/any/side.c PROPERTIES COMPILE_OPTIONS -fno-lto)
# For INCLUDE lull.ld and -l:lull-picolibc.ld.
get_filename_component(linker ../linker ABSOLUTE)
target_link_options(lull INTERFACE -L${linker})

# Whatever links Lull is compiled so that it hides no pointers; see <lull/internal/compiler.h>.
target_compile_definitions(lull PUBLIC LULL_NO_PRAGMA)
set(program $<NOT:$<BOOL:$<TARGET_PROPERTY:LULL_ITSELF>>>)
set(clangs Clang,AppleClang,ARMClang,IntelLLVM)
# With link-time optimisation, clang's loops are compiled by the linker. A linker without the plugin
# refuses the option, so it is given only then.
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
get_directory_property(link_options LINK_OPTIONS)
string(REGEX MATCH "-flto" lto "${link_options} ${CMAKE_EXE_LINKER_FLAGS} ${CMAKE_C_FLAGS} \
  ${CMAKE_CXX_FLAGS} ${CMAKE_C_FLAGS_${config}} ${CMAKE_CXX_FLAGS_${config}}")
set(ipo TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION)
set(lto $<OR:$<BOOL:${lto}>,$<BOOL:$<${ipo}>>,$<BOOL:$<${ipo}_$<UPPER_CASE:$<CONFIG>>>>>)
foreach(language C CXX)
  set(by_gcc $<AND:${program},$<COMPILE_LANG_AND_ID:${language},GNU>>)
  set(by_clang $<AND:${program},$<COMPILE_LANG_AND_ID:${language},${clangs}>>)
  target_compile_options(lull INTERFACE
    "$<${by_gcc}:SHELL:-fno-ivopts -fno-tree-ter -fno-schedule-insns2>"
    "$<${by_clang}:SHELL:-mllvm -disable-lsr>")
  target_link_options(lull INTERFACE
    $<$<AND:${lto},$<LINK_LANG_AND_ID:${language},${clangs}>>:LINKER:-plugin-opt=-disable-lsr>)
endforeach()

# The plugin runs inside the compiler, so that builds it, but for this machine and by its own rules.
get_filename_component(plugin ../plugin ABSOLUTE)
set(plugin_file ${PROJECT_BINARY_DIR}/build/plugin/lull-plugin.so)
add_custom_target(lull-plugin-build
  COMMAND ${CMAKE_COMMAND} -E create_symlink ${plugin} plugin
  COMMAND ${CMAKE_COMMAND} -E env MAKEFLAGS= make -s -f plugin/plugin.mk PLUGIN_CLANG=${CMAKE_C_COMPILER}
  BYPRODUCTS ${plugin_file} VERBATIM)
add_library(lull-plugin INTERFACE)
add_library(lull::plugin ALIAS lull-plugin)
add_dependencies(lull-plugin lull-plugin-build)
target_link_libraries(lull-plugin INTERFACE lull)
target_compile_options(lull-plugin INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-fplugin=${plugin_file}>)

# lull_check_image(TARGET [ALLOWED...]) fails its link if other code was built without the plugin.
function(lull_check_image target)
  set(map ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  target_link_options(${target} PRIVATE LINKER:-Map=${map})
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM COMMAND
    ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tools/check_image.py $<TARGET_FILE:${target}> ${map} ${ARGN})
  # Link-time optimisation would mix Lull's own code into the program's.
  foreach(library lull lull-malloc lull-gc)
    if(TARGET ${library})
      target_compile_options(${library} PRIVATE -fno-lto)
    endif()
  endforeach()
endfunction()

# The port is compiled with the program's FreeRTOSConfig.h, which includes its header.
if(TARGET freertos_config)
  add_library(lull-freertos STATIC EXCLUDE_FROM_ALL ${ports}/freertos/lull-freertos.c)
  add_library(lull::freertos ALIAS lull-freertos)
  set_target_properties(lull-freertos PROPERTIES C_STANDARD 11)
  target_compile_options(lull-freertos PRIVATE -ffunction-sections -fdata-sections)
  target_include_directories(freertos_config INTERFACE ${ports}/freertos/include)
  target_link_libraries(lull-freertos PUBLIC freertos_kernel lull)
endif()

if(LULL_SMALL)
  return()
endif()

file(GLOB malloc CONFIGURE_DEPENDS compat/malloc/*.c)
lull_library(lull-malloc malloc EXCLUDE_FROM_ALL ${malloc} ${ports}/libc/malloc.c)
target_link_libraries(lull-malloc PUBLIC lull)
target_compile_definitions(lull-malloc INTERFACE LULL_MALLOC_IS_SCANNED)
target_link_options(lull-malloc INTERFACE LINKER:-u,malloc)

file(GLOB boehm CONFIGURE_DEPENDS compat/boehm/*.c)
lull_library(lull-gc gc EXCLUDE_FROM_ALL ${boehm}
  ${ports}/libc/gc_memory.c ${ports}/libc/gc_threads.c)
target_link_libraries(lull-gc PUBLIC lull)
target_include_directories(lull-gc INTERFACE compat/include ${ports}/linux/include)
