/* cc_locate, apart from the rest of os/loader.h because its list keeps the library loaded. */
#include "os/frames.h"
#include "os/windows/image.h"
#include "os/windows/modules.h"

static const char *export_at(uintptr_t base, uintptr_t function)
{
    const IMAGE_EXPORT_DIRECTORY *exports = cc_image_directory(base, IMAGE_DIRECTORY_ENTRY_EXPORT);
    for (size_t i = 0; exports && i < exports->NumberOfNames; i++) {
        WORD number = ((const WORD *)(base + exports->AddressOfNameOrdinals))[i];
        if (base + ((const DWORD *)(base + exports->AddressOfFunctions))[number] == function)
            return (const char *)(base + ((const DWORD *)(base + exports->AddressOfNames))[i]);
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
