#include "os/mappings.h"

#include "os/windows/system.h"

#include <psapi.h>

enum {
    LONGEST_NAME = 1024
};

bool cc_each_mapping(void (*visit)(void *context, const cc_mapping *mapping), void *context)
{
    cc_buffer name = {0};
    const void *named = NULL;
    MEMORY_BASIC_INFORMATION region;
    for (char *at = NULL; VirtualQuery(at, &region, sizeof region); at += region.RegionSize) {
        if (region.State == MEM_FREE)
            continue;
        if (region.AllocationBase != named) {
            wchar_t units[LONGEST_NAME] = L"";
            if (region.Type != MEM_PRIVATE)
                K32GetMappedFileNameW(GetCurrentProcess(), at, units, LONGEST_NAME);
            cc_buffer_truncate(&name, 0);
            cc_append_wide(&name, units);
            named = region.AllocationBase;
        }
        bool is_accessible = region.State == MEM_COMMIT && region.Protect != PAGE_NOACCESS;
        visit(context, &(cc_mapping){(uintptr_t)at, region.RegionSize, is_accessible,
                                     cc_buffer_text(&name)});
    }
    bool is_whole = !name.failed;
    cc_buffer_free(&name);
    return is_whole;
}
