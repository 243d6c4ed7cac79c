// LLVM's C++ interface changes with each version, so in any other compiler the plugin would crash.
#include <clang/Basic/Version.inc>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace clang
{
[[gnu::weak]] std::string getClangFullVersion(); // the same in every version
}

// Before all other constructors, as those call into the compiler.
[[gnu::constructor(101)]] static void refuse_other_compilers()
{
    const std::string wanted = "version " + std::to_string(CLANG_VERSION_MAJOR) + ".";
    const std::string found =
        &clang::getClangFullVersion ? clang::getClangFullVersion() : "not a clang that has plugins";
    if (found.find(wanted) != std::string::npos)
        return;
    std::fprintf(stderr,
                 "error: Lull's plugin was built for clang %d, but this compiler is %s.\n"
                 "Compile with clang-%d, or build the plugin again: make plugin CC=<your clang>\n",
                 CLANG_VERSION_MAJOR, found.c_str(), CLANG_VERSION_MAJOR);
    std::_Exit(EXIT_FAILURE);
}
