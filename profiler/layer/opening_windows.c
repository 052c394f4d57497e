/* Our DllMain would run under the loader lock, where no library may be loaded or freed. So the
 * subject is opened at DllGetClassObject, and closed when the runtime calls FreeLibrary for us. */
#include <string.h>

#include "layer/core/profiler.h"
#include "layer/opening.h"
#include "layer/subject.h"
#include "os/imports.h"
#include "os/loader.h"
#include "os/stacks/libraries.h"

static BOOL free_library(void *library)
{
    cc_place own;
    bool is_ours = cc_locate((uintptr_t)free_library, &own) && own.base == (uintptr_t)library;
    if (is_ours && cc_subject_handle() && !cc_profiler_in_use())
        cc_close_subject();
    return cc_library_close(library);
}

static bool is_runtimes(uintptr_t address)
{
    return cc_libraries[cc_known_library_at(address)].owner == CC_OWNER_RUNTIME;
}

static uintptr_t replacement_for(const char *name)
{
    return strcmp(name, "FreeLibrary") == 0 ? (uintptr_t)free_library : 0;
}

void cc_before_class_object(void)
{
    if (!cc_subject_handle() && cc_open_subject())
        cc_replace_imports(is_runtimes, replacement_for);
}
