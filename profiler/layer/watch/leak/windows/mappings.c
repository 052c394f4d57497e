/* Follows VirtualAlloc, MapViewOfFile and their kin. What counts is address space: to commit pages
 * acquires nothing, and to decommit them releases nothing. */
#include "layer/watch/leak/mappings.h"
#include "layer/core/part.h"
#include "layer/watch/fd/windows/handles.h"
#include "layer/watch/intercept.h"

enum {
    RESERVE = 0x2000,
    RELEASE = 0x8000,
};

static cc_libc_NtAllocateVirtualMemory *next_allocate;
static cc_libc_NtAllocateVirtualMemoryEx *next_allocate_ex;
static cc_libc_NtFreeVirtualMemory *next_free;
static cc_libc_NtMapViewOfSection *next_map;
static cc_libc_NtMapViewOfSectionEx *next_map_ex;
static cc_libc_NtUnmapViewOfSection *next_unmap;
static cc_libc_NtUnmapViewOfSectionEx *next_unmap_ex;

static int32_t note_mapped(int32_t status, const void *process, void *const *start,
                           const size_t *size)
{
    if (status >= 0 && cc_is_this_process(process))
        cc_assign_pages(*start, *size, cc_stack_here());
    return status;
}

static int32_t watch_allocate(void *process, void **start, uintptr_t limit, size_t *size,
                              uint32_t kind, uint32_t access)
{
    bool is_new = kind & RESERVE || !*start;
    int32_t status = next_allocate(process, start, limit, size, kind, access);
    return is_new ? note_mapped(status, process, start, size) : status;
}

static int32_t watch_allocate_ex(void *process, void **start, size_t *size, uint32_t kind,
                                 uint32_t access, void *options, uint32_t count)
{
    bool is_new = kind & RESERVE || !*start;
    int32_t status = next_allocate_ex(process, start, size, kind, access, options, count);
    return is_new ? note_mapped(status, process, start, size) : status;
}

static int32_t watch_map CC_WORDS_10
{
    return note_mapped(next_map CC_PASS_10, b, c, g);
}

static int32_t watch_map_ex CC_WORDS_9
{
    return note_mapped(next_map_ex CC_PASS_9, b, c, e);
}

/* With another flag beside RELEASE, it splits or joins placeholders. */
static int32_t watch_free(void *process, void **start, size_t *size, uint32_t kind)
{
    if (kind == RELEASE && cc_is_this_process(process) && *size == 0)
        cc_release_mapping_at(*start);
    else if (kind == RELEASE && cc_is_this_process(process))
        cc_assign_pages(*start, *size, 0);
    return next_free(process, start, size, kind);
}

static int32_t watch_unmap(void *process, void *address)
{
    if (cc_is_this_process(process))
        cc_release_mapping_at(address);
    return next_unmap(process, address);
}

static int32_t watch_unmap_ex(void *process, void *address, uint32_t flags)
{
    if (cc_is_this_process(process))
        cc_release_mapping_at(address);
    return next_unmap_ex(process, address, flags);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK))
        return;
#define WATCH CC_INTERCEPT_EVERYWHERE
    WATCH(NtFreeVirtualMemory, CC_ANYONE_TRACK, watch_free, &next_free);
    WATCH(NtUnmapViewOfSection, CC_ANYONE_TRACK, watch_unmap, &next_unmap);
    WATCH(NtUnmapViewOfSectionEx, CC_ANYONE_TRACK, watch_unmap_ex, &next_unmap_ex);
    WATCH(NtAllocateVirtualMemory, CC_SUBJECT_TRACK, watch_allocate, &next_allocate);
    WATCH(NtAllocateVirtualMemoryEx, CC_SUBJECT_TRACK, watch_allocate_ex, &next_allocate_ex);
    WATCH(NtMapViewOfSection, CC_SUBJECT_TRACK, watch_map, &next_map);
    WATCH(NtMapViewOfSectionEx, CC_SUBJECT_TRACK, watch_map_ex, &next_map_ex);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
