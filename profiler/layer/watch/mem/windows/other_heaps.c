/* Memory that the guarded heap does not serve. */
#include <string.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/watch/askers_windows.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/own_allocator.h"
#include "layer/watch/mem/windows/heaps.h"
#include "os/windows/heaps.h"
#include "os/windows/loading/imports.h"

enum {
    EXECUTABLE = 0x40000,
    RESERVE = 0x2000,
};

static cc_libc_HeapCreate *next_create;
static cc_libc_NtAllocateVirtualMemory *next_map;

static void seek_walk(const char *name, uintptr_t *slot, void *is_found)
{
    (void)slot;
    *(bool *)is_found |= name && strcmp(name, "HeapWalk") == 0;
}

static void *watch_creation(uint32_t flags, size_t size, size_t most)
{
    static atomic_flag is_said = ATOMIC_FLAG_INIT, is_crowding_said = ATOMIC_FLAG_INIT;
    const cc_library *creator = cc_library_with(cc_approach_here().asker);
    bool is_walked = false;
    if (creator->owner == CC_OWNER_SUBJECT)
        cc_each_import(creator->base, seek_walk, &is_walked);
    void *heap = next_create(flags, size, most);
    if (heap && !cc_number_for_heap(heap) && !atomic_flag_test_and_set(&is_crowding_said))
        cc_say_unwatched("mem", "private heaps beyond the first 250 or so at a time", 0);
    if (!heap || !(flags & EXECUTABLE || most != 0 || is_walked))
        return heap;
    cc_leave_heap_alone(heap);
    if (!atomic_flag_test_and_set(&is_said))
        cc_say_unwatched("mem", "private heaps that are executable, have a limit, or are walked",
                         0);
    return heap;
}

static int32_t watch_mapping(void *process, void **start, uintptr_t limit, size_t *size,
                             uint32_t kind, uint32_t access)
{
    bool is_new = kind & RESERVE || !*start;
    int32_t status = next_map(process, start, limit, size, kind, access);
    if (status == 0 && is_new)
        cc_note_private_mapping(*size);
    return status;
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_MEM))
        return;
    cc_number_for_heap(cc_process_heap()); /* while there is room */
    CC_INTERCEPT(HeapCreate, CC_ANYONE_TRACK, watch_creation, &next_create);
    CC_INTERCEPT_EVERYWHERE(NtAllocateVirtualMemory, CC_SUBJECT_CHECK, watch_mapping, &next_map);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
