#include "log/scope.h"

#include <stdatomic.h>
#include <string.h>

#include "base/buffer.h"
#include "base/pattern.h"

static const char framework_names[] = "System.*\nMicrosoft.*\nmscorlib.dll\nnetstandard.dll\n"
                                      "WindowsBase.dll";
static const char shared_frameworks[] = "*/shared/Microsoft.*.App/*\n"
                                        "*\\shared\\Microsoft.*.App\\*";
/* corcheck's own scenario runner counts as framework, wherever it is. */
static const char never_the_app[] = "System.Private.CoreLib.dll\nCorcheck.Runner.dll";

/* A self-contained app has its framework here, beside its own assemblies. The storage is
 * static, so that a detach leaves nothing behind. */
static char core_storage[4096];
static cc_buffer core_directory = {core_storage, .capacity = sizeof core_storage, .borrowed = true};
static atomic_bool core_directory_known;

bool cc_is_app_module(const char *path)
{
    const char *name = cc_file_name(path);
    size_t directory_size = (size_t)(name - path);
    if (!atomic_exchange(&core_directory_known, true))
        cc_buffer_append(&core_directory, path, directory_size);
    if (cc_patterns_match(never_the_app, name))
        return false;
    bool beside_core = directory_size == core_directory.size &&
                       cc_starts_with(path, cc_buffer_text(&core_directory));
    return !cc_patterns_match(framework_names, name) ||
           !(beside_core || cc_patterns_match(shared_frameworks, path));
}

bool cc_is_app_thread(const char *name)
{
    return *name != '\0' && !cc_starts_with(name, ".NET ");
}

bool cc_is_app_provider(const char *name)
{
    return !cc_patterns_match("System.*\nMicrosoft-*\nMicrosoft.*\nPrivate.*", name);
}

bool cc_is_app_dynamic_method(const char *name)
{
    /* The runtime's own stubs belong to the module that needs them, and their IL holds addresses.
     */
    return !cc_starts_with(name, "IL_STUB_");
}
