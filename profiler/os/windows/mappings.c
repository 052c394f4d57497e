#include "os/mappings.h"

#include <stdlib.h>

#include "os/thread.h"
#include "os/windows/system.h"
#include "os/windows/threading/threads.h"

#include <psapi.h>

enum {
    LONGEST_NAME = 32768
};

/* Where the allocation that holds it starts, or null. */
static const void *find_main_stack(void)
{
    HANDLE thread = OpenThread(THREAD_QUERY_INFORMATION, false, cc_main_thread_id());
    if (!thread)
        return NULL;
    const NT_TIB *block = cc_identify_thread(thread).environment_block;
    CloseHandle(thread);
    MEMORY_BASIC_INFORMATION region = {0};
    if (block)
        VirtualQuery((const char *)block->StackBase - 1, &region, sizeof region);
    return region.AllocationBase;
}

static void append_name(cc_buffer *name, const MEMORY_BASIC_INFORMATION *region,
                        const void *main_stack, wchar_t *room)
{
    void *start = region->AllocationBase;
    if (start == main_stack)
        cc_buffer_puts(name, "[stack]");
    else if (start == GetProcessHeap())
        cc_buffer_puts(name, "[heap]");
    else if (region->Type == MEM_PRIVATE)
        return;
    else if (K32GetMappedFileNameW(GetCurrentProcess(), start, room, LONGEST_NAME))
        cc_append_wide(name, room);
    else
        cc_buffer_puts(name, "[shared]");
}

bool cc_each_mapping(void (*visit)(void *context, const cc_mapping *mapping), void *context)
{
    wchar_t *room = malloc(LONGEST_NAME * sizeof *room);
    if (!room)
        return false;
    cc_buffer name = {0};
    const void *named = NULL, *main_stack = find_main_stack();
    MEMORY_BASIC_INFORMATION region;
    for (char *at = NULL; VirtualQuery(at, &region, sizeof region); at += region.RegionSize) {
        if (region.State == MEM_FREE)
            continue;
        if (region.AllocationBase != named) {
            cc_buffer_truncate(&name, 0);
            append_name(&name, &region, main_stack, room);
            named = region.AllocationBase;
        }
        bool is_accessible = region.State == MEM_COMMIT && region.Protect != PAGE_NOACCESS;
        visit(context, &(cc_mapping){(uintptr_t)at, region.RegionSize, is_accessible,
                                     cc_buffer_text(&name)});
    }
    bool is_whole = !name.failed;
    cc_buffer_free(&name);
    free(room);
    return is_whole;
}
