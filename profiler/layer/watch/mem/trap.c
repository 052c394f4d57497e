#include "layer/watch/mem/trap.h"

#include <errno.h>

#include "base/pattern.h"
#include "layer/core/thread.h"
#include "layer/watch/mem/heap.h"
#include "layer/watch/mem/marks.h"
#include "os/frames.h"
#include "os/stacks/libraries.h"
#include "os/stacks/signal_stack.h"
#include "os/trap.h"

enum {
    DEEPEST_SEARCH = 64
};

typedef struct fault {
    const void *address;
    uintptr_t instruction;
    const char *verb;
    bool is_contained;

    bool has_reached_fault;
    size_t passed, count;
    uintptr_t frames[CC_DEEPEST_STACK];
} fault;

static cc_excuse *is_excused;

/* The access may be in the C library or the runtime, on the subject's behalf. */
static bool add_frame(const cc_native_frame *frame, void *context)
{
    fault *it = context;
    if (frame->was_interrupted && it->has_reached_fault)
        return false;
    it->has_reached_fault |= frame->was_interrupted;
    if (!it->has_reached_fault)
        return true;
    uintptr_t address = frame->return_address - !frame->was_interrupted;
    cc_owner owner = cc_libraries[cc_known_library_at(address)].owner;
    if (it->count == 0 && owner != CC_OWNER_SUBJECT)
        return ++it->passed < DEEPEST_SEARCH;
    if (owner == CC_OWNER_RUNTIME || owner == CC_OWNER_LAYER)
        return false;
    it->frames[it->count++] = address;
    return it->count < CC_DEEPEST_STACK;
}

static const char *actor_of(const fault *it)
{
    const cc_library *library = &cc_libraries[cc_known_library_at(it->instruction)];
    const cc_call *call = cc_current_thread ? cc_current_thread->innermost : NULL;
    if (library->owner == CC_OWNER_SUBJECT || it->instruction == (uintptr_t)it->address)
        return NULL;
    if (call && cc_method_of(call)->is_api)
        return cc_call_name(call);
    if (library->owner == CC_OWNER_LAYER)
        return "a call of the profiler's";
    return *library->path ? cc_file_name(library->path) : "managed code";
}

static void report_fault(void *context)
{
    const fault *it = context;
    cc_heap_report_access(it->address, (cc_misuse){.actor = actor_of(it),
                                                   .verb = it->verb,
                                                   .stack = cc_stack_of(it->frames, it->count),
                                                   .in_trap = true,
                                                   .contained = it->is_contained});
}

static void report(const void *address, cc_faulting_access access, bool is_contained)
{
    fault it = {address, access.instruction, access.verb, .is_contained = is_contained};
    /* The unwinder would fault too, on reading the code there. */
    if (it.instruction != (uintptr_t)address)
        cc_each_native_frame(add_frame, &it);
    cc_call_with_room(report_fault, &it);
}

/* The subject may protect the pages of its own blocks, and handle the faults. */
static bool is_subjects_doing(const uint8_t *address)
{
    cc_slot slot = cc_slot_at(address);
    if (!slot.block)
        return false;
    cc_extent open = cc_extent_of(slot);
    return !slot.is_paged || (slot.block->state & (CC_BLOCK_LIVE | CC_BLOCK_BUSY) &&
                              open.start <= address && address < open.end);
}

static bool handle_fault(const void *address, const void *context)
{
    if (!cc_is_in_arena(address) || is_subjects_doing(address))
        return false;
    int saved_errno = errno;
    cc_faulting_access access = cc_access_in(context);
    bool goes_on = access.instruction != (uintptr_t)address && cc_heap_contain(address);
    if (!is_excused || !is_excused(address, access.instruction))
        report(address, access, goes_on && !cc_is_junk_pointer(address));
    errno = saved_errno;
    return goes_on;
}

bool cc_trap_start(cc_excuse *excuse)
{
    is_excused = excuse;
    return cc_trap_set(handle_fault);
}
