#include "layer/watch/leak/mappings.h"

#include <string.h>

#include "layer/watch/fd/table.h"
#include "layer/watch/leak/holdings.h"
#include "os/file.h"
#include "os/thread.h"
#include "os/thread_end.h"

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

/* A signal handler may have interrupted this. In a forked child, and once Windows has killed the
 * other threads, the lock may be taken for good. */
static bool take_lock(void)
{
    if (holds_lock || !cc_is_watched_process() || cc_were_threads_killed())
        return false;
    holds_lock = true;
    cc_lock_take(&ranges_lock);
    return true;
}

static void drop_lock(void)
{
    cc_lock_drop(&ranges_lock);
    holds_lock = false;
}

cc_stack cc_assign_pages(const void *address, size_t size, cc_stack stack)
{
    size_t page_size = cc_page_size();
    uintptr_t start = (uintptr_t)address, end = (start + size + page_size - 1) & ~(page_size - 1);
    bool is_valid = start % page_size == 0 && start < end;
    if (!is_valid || (count == 0 && stack == 0) || !take_lock())
        return 0;
    cc_stack earlier = cut_out(start, end);
    if (stack != 0)
        insert((range){start, end, stack});
    drop_lock();
    return earlier;
}

void cc_release_mapping_at(const void *address)
{
    if (count == 0 || !take_lock())
        return;
    size_t at = first_below((uintptr_t)address + 1);
    if (at < count && ranges[at].end > (uintptr_t)address)
        cut_out(ranges[at].start, ranges[at].end);
    drop_lock();
}
