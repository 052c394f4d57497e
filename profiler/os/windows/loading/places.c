/* cc_locate, apart from the rest of os/loader.h because its list keeps the library loaded. */
#include "os/frames.h"
#include "os/windows/loading/image.h"
#include "os/windows/loading/imports.h"
#include "os/windows/loading/modules.h"

static const char *export_at(uintptr_t base, uintptr_t function)
{
    uintptr_t offset;
    const char *name;
    for (size_t i = 0; (name = cc_export_numbered(base, i, &offset)); i++) {
        if (base + offset == function)
            return name;
    }
    return NULL;
}

bool cc_locate(uintptr_t address, cc_place *place)
{
    const cc_module *modules;
    for (size_t i = 0, count = cc_modules(&modules); i < count; i++) {
        uintptr_t base = modules[i].base;
        if (base == 0 || address - base >= modules[i].size)
            continue;
        uintptr_t function = cc_function_around(address);
        *place = (cc_place){modules[i].path, export_at(base, function ? function : address), base};
        return true;
    }
    return false;
}
