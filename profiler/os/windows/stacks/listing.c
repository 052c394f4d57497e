#include "os/windows/stacks/listing.h"

#include <ctype.h>

#include "base/pattern.h"
#include "os/thread.h"
#include "os/windows/loading/image.h"
#include "os/windows/loading/modules.h"

enum {
    LONGEST_PATH = 260
};

static const char runtimes[] = "coreclr.dll\nclrjit.dll\nclrgc*.dll\nhostfxr.dll\nhostpolicy.dll\n"
                               "system.*.native.dll";
static const char layers[] = "corcheck_layer.dll\ncorcheck_witness.dll";
/* A profiler may bring its own copy of these. */
static const char languages[] =
    "ucrtbase*.dll\nvcruntime*.dll\nmsvcp*.dll\nconcrt*.dll\nmsvcr*.dll\n"
    "libstdc++*.dll\nlibgcc_s*.dll\nlibwinpthread*.dll\nlibc++*.dll";
static const char systems[] = "*:\\windows\\system32\\*\n*:\\windows\\winsxs\\*";

void cc_each_library(cc_library_visitor *visit, void *context)
{
    static cc_lock lock = CC_LOCK_INITIALIZER;
    const cc_module *modules;
    size_t count = cc_modules(&modules);
    cc_lock_take(&lock);
    for (size_t i = 0; i < count; i++) {
        uintptr_t base = modules[i].base;
        cc_listed_library library = {i == 0 ? "" : modules[i].path, base, base,
                                     .end = base + modules[i].size};
        if (base)
            visit(&library, context);
    }
    cc_lock_drop(&lock);
}

void cc_expect_dependencies(const cc_listed_library *library)
{
    const IMAGE_IMPORT_DESCRIPTOR *from =
        cc_image_directory(library->base, IMAGE_DIRECTORY_ENTRY_IMPORT);
    for (; from && from->Name; from++)
        cc_libraries_expect((const char *)library->base + from->Name);
}

static bool matches_in_any_case(const char *patterns, const char *text)
{
    char lowered[LONGEST_PATH] = "";
    for (size_t i = 0; i < LONGEST_PATH - 1 && text[i]; i++)
        lowered[i] = (char)tolower((unsigned char)text[i]);
    return cc_patterns_match(patterns, lowered);
}

bool cc_is_runtimes_library(const char *path)
{
    return matches_in_any_case(runtimes, cc_file_name(path));
}

bool cc_is_layers_library(const char *path)
{
    return matches_in_any_case(layers, cc_file_name(path));
}

bool cc_is_languages_library(const char *path)
{
    return matches_in_any_case(languages, cc_file_name(path));
}

bool cc_is_shared_library(const char *path)
{
    return cc_is_languages_library(path) || matches_in_any_case(systems, path);
}
