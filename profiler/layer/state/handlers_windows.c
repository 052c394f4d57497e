#include "layer/state/handlers_windows.h"

#include <stdio.h>

#include "layer/core/part.h"
#include "os/thread.h"

enum {
    ROOM = 256 /* any more go unseen */
};

typedef struct entry {
    uintptr_t function; /* 0 while this is free */
    cc_handler_kind kind;
    uintptr_t key, group;
    uint64_t until;
} entry;

static const char *const names[] = {
    [CC_EXCEPTION_HANDLER] = "vectored exception handler",
    [CC_CONTINUE_HANDLER] = "vectored continue handler",
    [CC_EXCEPTION_FILTER] = "filter for unhandled exceptions",
    [CC_CONSOLE_HANDLER] = "console control handler",
    [CC_FIBER_CALLBACK] = "callback for fiber-local storage",
    [CC_POOL_TIMER] = "thread-pool timer",
    [CC_QUEUE_TIMER] = "timer-queue timer",
};

static cc_lock lock = CC_LOCK_INITIALIZER;
static CC_LASTING entry entries[ROOM];
static CC_LASTING size_t used;

void cc_handler_added(cc_handler_kind kind, uintptr_t key, uintptr_t group, void *function,
                      uint64_t until)
{
    cc_lock_take(&lock);
    size_t place = 0;
    while (place < used && entries[place].function)
        place++;
    if (place < ROOM) {
        entries[place] = (entry){(uintptr_t)function, kind, key, group, until};
        used += place == used;
    }
    cc_lock_drop(&lock);
}

static entry *find(cc_handler_kind kind, uintptr_t key)
{
    for (entry *each = entries; each < entries + used; each++) {
        if (each->function && each->kind == kind && each->key == key)
            return each;
    }
    return NULL;
}

void cc_handler_lasts(cc_handler_kind kind, uintptr_t key, uint64_t until)
{
    cc_lock_take(&lock);
    entry *found = find(kind, key);
    if (found)
        found->until = until;
    cc_lock_drop(&lock);
}

void cc_handler_removed(cc_handler_kind kind, uintptr_t key)
{
    cc_lock_take(&lock);
    entry *found = find(kind, key);
    if (found)
        found->function = 0;
    cc_lock_drop(&lock);
}

void cc_handlers_removed(cc_handler_kind kind, uintptr_t group)
{
    cc_lock_take(&lock);
    for (entry *each = entries; each < entries + used; each++) {
        if (each->kind == kind && each->group == group)
            each->function = 0;
    }
    cc_lock_drop(&lock);
}

size_t cc_handlers_in(cc_code_range code, cc_handler found[CC_MOST_HANDLERS_LISTED])
{
    size_t count = 0;
    uint64_t now = cc_nanoseconds();
    cc_lock_take(&lock);
    for (const entry *each = entries; each < entries + used && count < CC_MOST_HANDLERS_LISTED;
         each++) {
        if (each->function < code.start || each->function >= code.end || each->until <= now)
            continue;
        found[count].function = each->function;
        (void)snprintf(found[count++].name, sizeof found->name, "%s", names[each->kind]);
    }
    cc_lock_drop(&lock);
    return count;
}
