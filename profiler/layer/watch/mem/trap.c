#include "layer/watch/mem/trap.h"

#include <errno.h>
#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

#include "base/pattern.h"
#include "layer/core/thread.h"
#include "layer/watch/mem/heap.h"
#include "layer/watch/mem/marks.h"
#include "os/stacks/libraries.h"
#include "os/stacks/signal_stack.h"
#include "os/witness.h"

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

#if defined(__x86_64__)
static uintptr_t instruction_of(const mcontext_t *registers)
{
    return (uintptr_t)registers->gregs[REG_RIP];
}

static const char *verb_of(const mcontext_t *registers)
{
    const greg_t was_write = 2;
    return registers->gregs[REG_ERR] & was_write ? "wrote" : "read";
}
#else
static uintptr_t instruction_of(const mcontext_t *registers)
{
    return registers->pc;
}

static const char *verb_of(const mcontext_t *registers)
{
    const uint64_t was_write = 1 << 6;
    const struct _aarch64_ctx *record = (const void *)registers->__reserved;
    while (record->magic != 0 && record->magic != ESR_MAGIC)
        record = (const void *)((const char *)record + record->size);
    if (record->magic == 0) /* QEMU does not say */
        return "read or wrote";
    return ((const struct esr_context *)(const void *)record)->esr & was_write ? "wrote" : "read";
}
#endif

/* The access may be in the C library or the runtime, on the subject's behalf. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context)
{
    fault *it = context;
    int was_interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
    if (was_interrupted && it->has_reached_fault)
        return _URC_END_OF_STACK;
    it->has_reached_fault |= was_interrupted != 0;
    if (!it->has_reached_fault)
        return _URC_NO_REASON;
    address -= !was_interrupted;
    cc_owner owner = cc_libraries[cc_known_library_at(address)].owner;
    if (it->count == 0 && owner != CC_OWNER_SUBJECT)
        return ++it->passed < DEEPEST_SEARCH ? _URC_NO_REASON : _URC_END_OF_STACK;
    if (owner == CC_OWNER_RUNTIME || owner == CC_OWNER_LAYER)
        return _URC_END_OF_STACK;
    it->frames[it->count++] = address;
    return it->count < CC_DEEPEST_STACK ? _URC_NO_REASON : _URC_END_OF_STACK;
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

static void report(const void *address, const mcontext_t *registers, bool is_contained)
{
    fault it = {address, instruction_of(registers), verb_of(registers),
                .is_contained = is_contained};
    /* The unwinder would fault too, on reading the code there. */
    if (it.instruction != (uintptr_t)address)
        _Unwind_Backtrace(add_frame, &it);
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
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    bool goes_on = instruction_of(registers) != (uintptr_t)address && cc_heap_contain(address);
    report(address, registers, goes_on && !cc_is_junk_pointer(address));
    errno = saved_errno;
    return goes_on;
}

bool cc_trap_start(void)
{
    return cc_witness_set_trap(handle_fault);
}
