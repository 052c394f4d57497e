#include "os/stacks/marks.h"

#include <string.h>

#include "os/file.h"
#include "os/stacks/residence.h"
#include "os/thread.h"
#include "os/thread_stack.h"

enum {
    LINE = 64,
    ELBOW_ROOM = 256,        /* below our own frame, for memset and the red zone */
    LONG_STRETCH = 32 << 10, /* more than a frame of the runtime's leaves untouched */
    FARTHEST = 16 << 20,     /* a stack may have no limit */
};

/* A stack may be mapped only as far as it has grown. */
static CC_THREAD_LOCAL uintptr_t bottom, mapped, top;
static _Atomic size_t page_size;

void cc_marks_prepare(void)
{
    if (bottom)
        return;
    bottom = UINTPTR_MAX;
    cc_stack_bounds stack;
    if (!cc_thread_stack(&stack))
        return;
    size_t page = cc_page_size();
    page_size = page;
    top = stack.top;
    mapped = top & -page;
    bottom = (top - (stack.size > FARTHEST ? FARTHEST : stack.size) + stack.guard + page) & -page;
}

bool cc_is_on_thread_stack(const void *local)
{
    return (uintptr_t)local > bottom && (uintptr_t)local < top;
}

static inline bool is_marked(uintptr_t line)
{
    const volatile uint64_t *words = (const volatile uint64_t *)line;
    return words[0] | words[1] | words[2] | words[3] | words[4] | words[5] | words[6] | words[7];
}

/* A page that is not resident is passed over, so the cost follows what the thread has used. */
static inline uintptr_t search_whole(uintptr_t start, bool wipe, cc_residence *residence)
{
    size_t page = page_size, most = CC_PAGES_AT_ONCE * page;
    mapped = cc_lowest_mapped(mapped, bottom, residence);
    for (uintptr_t from = mapped; from < start; from += most) {
        size_t size = start - from < most ? start - from : most;
        if (!cc_read_residence(from, size, residence))
            continue;
        for (size_t i = 0; i * page < size; i++) {
            uintptr_t line = from + i * page, end = line + page < start ? line + page : start;
            if (!cc_is_resident(residence[i]))
                continue;
            while (line < end && !is_marked(line))
                line += LINE;
            if (line < end && !wipe)
                return line;
            memset((void *)line, 0, end - line);
        }
    }
    return start;
}

static inline uintptr_t search_nearby(uintptr_t start, bool wipe, cc_residence *residence)
{
    uintptr_t lowest = start;
    for (uintptr_t line = start - LINE; lowest - line <= LONG_STRETCH; line -= LINE) {
        if (line < mapped)
            mapped = cc_lowest_mapped(mapped, bottom, residence);
        if (line < mapped)
            break;
        if (!is_marked(line))
            continue;
        lowest = line;
        if (wipe)
            memset((void *)line, 0, LINE);
    }
    return lowest;
}

/* Nothing that it calls may use more than ELBOW_ROOM. */
__attribute__((noinline, flatten)) static uintptr_t search(cc_reach reach, bool wipe)
{
    cc_residence residence[CC_PAGES_AT_ONCE];
    uintptr_t start = ((uintptr_t)__builtin_alloca(1) - ELBOW_ROOM) & -(uintptr_t)LINE;
    return reach == CC_NEARBY ? search_nearby(start, wipe, residence)
                              : search_whole(start, wipe, residence);
}

uintptr_t cc_lowest_mark(cc_reach reach)
{
    return search(reach, false);
}

void cc_wipe_marks(cc_reach reach)
{
    search(reach, true);
}
