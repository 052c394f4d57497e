// The C++ half of a correct profiler that is linked with -static-libstdc++; tiny_profiler.c is the
// other. Its copy of the library shares some symbols with the process's copy, and which ones
// depends on what the host program links.
#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <locale>
#include <regex>
#include <sstream>

namespace fs = std::filesystem;

static void describe_host(std::ostream &out)
{
    fs::path program = fs::read_symlink("/proc/self/exe");
    out << "program " << program.filename() << '\n';
    for (const char *beside : {"host/fxr", "shared/Microsoft.NETCore.App"})
        out << beside << ' ' << fs::is_directory(program.parent_path() / beside) << '\n';

    std::ifstream line("/proc/self/cmdline");
    std::string word;
    for (int i = 0; i < 3 && std::getline(line, word, '\0'); i++)
        out << "word " << fs::path(word).filename() << '\n';

    for (const char *name : {"_Znwm", "_ZSt4cout", "_Unwind_Resume", "cos", "stderr", "environ",
                             "main", "hostfxr_main", "coreclr_initialize"}) {
        Dl_info found{};
        dladdr(dlsym(dlopen(nullptr, RTLD_LAZY), name), &found);
        out << name << ' ' << fs::path(found.dli_fname ? found.dli_fname : "").filename() << '\n';
    }

    for (link_map *each = _r_debug.r_map; each; each = each->l_next) {
        fs::path name = fs::path(each->l_name).filename();
        if (name == "libhostpolicy.so")
            break;
        if (name.string().rfind("lib", 0) == 0)
            out << "library " << name << '\n';
    }
}

extern "C" int elsewhere()
{
    std::ostringstream text;
    text.imbue(std::locale(std::locale::classic(), new std::numpunct<char>));
    text << 1234 << ' ' << 0.5;
    std::wostringstream wide;
    wide << 1234;
    if (!std::regex_match(text.str(), std::regex(R"(\d+ 0\.5)")) || wide.str() != L"1234")
        std::abort();
    if (const char *path = std::getenv("HOST_FACTS")) {
        std::ofstream facts(path);
        describe_host(facts);
    }
    return 0;
}
