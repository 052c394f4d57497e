#include "os/windows/loading/imports.h"

#include <errno.h>

#include "os/memory.h"
#include "os/windows/loading/image.h"
#include "os/windows/loading/modules.h"

void cc_overwrite(uintptr_t *slot, uintptr_t value)
{
    if (*slot == value)
        return;
    int saved_errno = errno;
    DWORD before = 0;
    bool is_sealed = !cc_is_writable((uintptr_t)slot);
    /* A linker may put the table on a page that has code too. */
    if (!is_sealed || VirtualProtect(slot, sizeof *slot, PAGE_EXECUTE_READWRITE, &before))
        *(_Atomic uintptr_t *)slot = value;
    if (before)
        VirtualProtect(slot, sizeof *slot, before, &before);
    errno = saved_errno;
}

void cc_each_import(uintptr_t base, cc_import_visitor *visit, void *context)
{
    /* A load that fails takes DLLs away again with no notice. */
    if (cc_image_at(base) != base)
        return;
    const IMAGE_IMPORT_DESCRIPTOR *from = cc_image_directory(base, IMAGE_DIRECTORY_ENTRY_IMPORT);
    for (; from && from->Name; from++) {
        const uintptr_t *names = (const uintptr_t *)(base + from->OriginalFirstThunk);
        uintptr_t *slots = (uintptr_t *)(base + from->FirstThunk);
        for (size_t i = 0; slots[i]; i++) {
            bool has_name = from->OriginalFirstThunk && !IMAGE_SNAP_BY_ORDINAL(names[i]);
            visit(has_name ? ((const IMAGE_IMPORT_BY_NAME *)(base + names[i]))->Name : NULL,
                  &slots[i], context);
        }
    }
}

static void replace_by_name(const char *name, uintptr_t *slot, void *replacement_for)
{
    uintptr_t replacement = name ? (*(uintptr_t(**)(const char *))replacement_for)(name) : 0;
    if (replacement)
        cc_overwrite(slot, replacement);
}

void cc_replace_imports(bool (*is_wanted)(uintptr_t address),
                        uintptr_t (*replacement_for)(const char *name))
{
    const cc_module *modules;
    for (size_t i = 0, count = cc_modules(&modules); i < count; i++) {
        uintptr_t base = modules[i].base;
        if (base && is_wanted(base))
            cc_each_import(base, replace_by_name, &replacement_for);
    }
}

const char *cc_export_numbered(uintptr_t base, size_t place, uintptr_t *offset)
{
    const IMAGE_EXPORT_DIRECTORY *exports = cc_image_directory(base, IMAGE_DIRECTORY_ENTRY_EXPORT);
    if (!exports || place >= exports->NumberOfNames)
        return NULL;
    WORD number = ((const WORD *)(base + exports->AddressOfNameOrdinals))[place];
    *offset = ((const DWORD *)(base + exports->AddressOfFunctions))[number];
    return (const char *)(base + ((const DWORD *)(base + exports->AddressOfNames))[place]);
}
