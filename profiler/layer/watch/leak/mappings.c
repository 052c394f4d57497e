/* The pages that the subject has mapped. Any part of a mapping may be unmapped, moved or mapped
 * over. */
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/core/part.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/holdings.h"
#include "os/thread.h"

enum {
    MOST_RANGES = 1 << 17
};

typedef struct range {
    uintptr_t start, end;
    cc_stack stack;
} range;

/* Highest first, as the kernel hands addresses out, so that most are added at the end. */
static range ranges[MOST_RANGES];
static _Atomic size_t count;
static cc_lock ranges_lock = CC_LOCK_INITIALIZER;
static CC_THREAD_LOCAL bool holds_lock;
static size_t page_size;

static cc_libc_mmap *next_mmap, *next_mmap64;
static cc_libc_mremap *next_mremap;
static cc_libc_munmap *next_munmap;
static cc_libc_syscall *after_subjects_syscall, *after_anyones_syscall;

/* The first range that starts below `address`. */
static size_t first_below(uintptr_t address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges[middle].start < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void insert(range added)
{
    if (added.start >= added.end || count == MOST_RANGES)
        return;
    size_t at = first_below(added.start);
    memmove(&ranges[at + 1], &ranges[at], (count++ - at) * sizeof *ranges);
    ranges[at] = added;
    cc_acquired(CC_MAPPINGS, added.stack, added.end - added.start);
}

/* Returns the stack of one of the ranges that were there, or 0. */
static cc_stack cut_out(uintptr_t start, uintptr_t end)
{
    cc_stack stack = 0;
    for (size_t at; (at = first_below(end)) < count && ranges[at].end > start;) {
        range old = ranges[at];
        memmove(&ranges[at], &ranges[at + 1], (--count - at) * sizeof *ranges);
        cc_released(CC_MAPPINGS, old.stack, old.end - old.start);
        insert((range){old.start, start, old.stack});
        insert((range){end, old.end, old.stack});
        stack = old.stack;
    }
    return stack;
}

/* Gives the pages to `stack`, or to nobody if that is 0, and returns whose they were. */
static cc_stack assign(const void *address, size_t size, cc_stack stack)
{
    uintptr_t start = (uintptr_t)address, end = (start + size + page_size - 1) & ~(page_size - 1);
    bool is_valid = start % page_size == 0 && start < end;
    /* A signal handler may have interrupted this, and a forked child may have the lock taken. */
    if (!is_valid || (count == 0 && stack == 0) || holds_lock || !cc_is_watched_process())
        return 0;
    holds_lock = true;
    cc_lock_take(&ranges_lock);
    cc_stack earlier = cut_out(start, end);
    if (stack != 0)
        insert((range){start, end, stack});
    cc_lock_drop(&ranges_lock);
    holds_lock = false;
    return earlier;
}

/* To map over pages of one's own commits them or gives them back, and acquires nothing. */
static void *note_mapped(void *start, size_t size, int flags)
{
    if (start != MAP_FAILED && !(flags & MAP_FIXED))
        assign(start, size, cc_stack_here());
    return start;
}

static void *watch_mmap(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    return note_mapped(next_mmap(at, size, access, flags, file, offset), size, flags);
}

static void *watch_mmap64(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    return note_mapped(next_mmap64(at, size, access, flags, file, offset), size, flags);
}

static void *watch_mremap(void *start, size_t size, size_t new_size, int flags, void *at)
{
    cc_stack stack = assign(start, size, 0);
    void *moved = next_mremap(start, size, new_size, flags, at);
    if (moved == MAP_FAILED)
        assign(start, size, stack);
    else
        assign(moved, new_size, stack);
    return moved;
}

static int watch_munmap(void *start, size_t size)
{
    assign(start, size, 0);
    return next_munmap(start, size);
}

static long subjects_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    long result = after_subjects_syscall(number, a, b, c, d, e, f);
    if (number == SYS_mmap)
        note_mapped((void *)result, (size_t)b, (int)d);
    return result;
}

static long anyones_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_munmap || number == SYS_mremap)
        assign((void *)a, (size_t)b, 0);
    return after_anyones_syscall(number, a, b, c, d, e, f);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK))
        return;
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    CC_INTERCEPT(munmap, CC_ANYONE_TRACK, watch_munmap, &next_munmap);
    CC_INTERCEPT(mremap, CC_ANYONE_TRACK, watch_mremap, &next_mremap);
    CC_INTERCEPT(syscall, CC_ANYONE_TRACK, anyones_syscall, &after_anyones_syscall);
    CC_INTERCEPT(mmap, CC_SUBJECT_TRACK, watch_mmap, &next_mmap);
    CC_INTERCEPT(mmap64, CC_SUBJECT_TRACK, watch_mmap64, &next_mmap64);
    CC_INTERCEPT(syscall, CC_SUBJECT_TRACK, subjects_syscall, &after_subjects_syscall);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
