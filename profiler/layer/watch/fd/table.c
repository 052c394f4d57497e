#include "layer/watch/fd/table.h"

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "os/descriptors.h"
#include "os/thread.h"

enum {
    MOST_DESCRIPTORS = 1 << 20,
    STACK_BITS = 24,
};
_Static_assert(CC_MOST_STACKS <= 1 << STACK_BITS, "a stack fits");

/* One word, so that each acquisition is released once, however closes race. */
typedef union state {
    struct {
        uint32_t opened : STACK_BITS, holder : 8;
        uint32_t closed : STACK_BITS, was_subjects : 1, was_taken : 1, resource : 3;
    };
    uint64_t word;
} state;

/* Only the pages in use take memory. */
static struct {
    _Atomic uint64_t state, identity;
    _Atomic uintptr_t opener;
} table[MOST_DESCRIPTORS];
static atomic_int limit;
static uint32_t process;

bool cc_are_descriptors_watched(void)
{
    return cc_is_watched(CC_WATCH_FD) || cc_is_watched(CC_WATCH_LEAK);
}

bool cc_is_watched_process(void)
{
    return cc_process_id() == process;
}

static bool is_kept(int file)
{
    return file >= 0 && file < MOST_DESCRIPTORS;
}

static bool can_change(int file)
{
    return is_kept(file) && cc_is_watched_process();
}

static state state_of(int file)
{
    return (state){.word = is_kept(file) ? table[file].state : 0};
}

/* leak/threads.c counts a thread, whose handle is only one reason for it to be held. */
static bool is_counted(state held)
{
    return held.holder == CC_HELD_BY_SUBJECT && held.resource != CC_THREADS;
}

static void set(int file, state now)
{
    if (is_counted(now))
        cc_acquired(now.resource, now.opened, 1);
    state before = {.word = atomic_exchange(&table[file].state, now.word)};
    if (is_counted(before))
        cc_released(before.resource, before.opened, 1);
    for (int seen = limit; seen <= file && !atomic_compare_exchange_weak(&limit, &seen, file + 1);)
        continue;
}

cc_descriptor cc_descriptor_now(int file)
{
    state now = state_of(file);
    return (cc_descriptor){now.holder,       now.opened,    now.closed,
                           now.was_subjects, now.was_taken, now.holder ? table[file].opener : 0};
}

void cc_opened_by_subject(int file, cc_resource resource)
{
    if (can_change(file))
        set(file, (state){.holder = CC_HELD_BY_SUBJECT,
                          .opened = cc_stack_here() & ((1U << STACK_BITS) - 1),
                          .resource = resource & 7});
}

void cc_opened_by_unknown(int file)
{
    if (can_change(file))
        set(file, (state){.word = 0});
}

static void note_others(int file, cc_holder holder, uintptr_t opener)
{
    state before = state_of(file);
    table[file].identity = cc_descriptor_identity(file);
    table[file].opener = opener;
    set(file, (state){.holder = (uint8_t)holder,
                      .opened = before.opened,
                      .closed = before.closed,
                      .was_taken = before.was_taken});
}

void cc_opened_by_others(int file, uintptr_t opener)
{
    if (can_change(file))
        note_others(file, CC_HELD_BY_OTHERS, opener);
}

void cc_closing_by_subject(int file, bool is_taken)
{
    if (!can_change(file))
        return;
    state before = state_of(file);
    set(file, (state){.opened = before.holder == CC_HELD_BY_SUBJECT ? before.opened : 0,
                      .closed = cc_stack_here() & ((1U << STACK_BITS) - 1),
                      .was_subjects = true,
                      .was_taken = is_taken});
}

void cc_closing_by_anyone(int file)
{
    state before = state_of(file);
    if (before.holder == CC_HELD_BY_NOBODY || !can_change(file))
        return;
    bool was_subjects = before.holder == CC_HELD_BY_SUBJECT;
    set(file, (state){.opened = before.opened,
                      .closed = before.closed,
                      .was_subjects = was_subjects,
                      .was_taken = before.was_taken});
}

bool cc_is_as_others_opened_it(int file)
{
    uint64_t identity = cc_descriptor_identity(file);
    return is_kept(file) && identity != 0 && identity == table[file].identity;
}

int cc_descriptor_limit(void)
{
    return limit;
}

static void note_early(int file)
{
    bool is_standard = cc_standard_stream_of(file) >= 0;
    if (is_kept(file))
        note_others(file, is_standard ? CC_HELD_AS_STANDARD_STREAM : CC_HELD_BY_OTHERS, 0);
}

/* A descriptor that the process has inherited may be meant for the subject. */
static void start(void)
{
    process = cc_process_id();
    if (cc_are_descriptors_watched())
        cc_each_early_descriptor(note_early);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
