#include "layer/watch/mem/allocator.h"

#include <errno.h>

#include "layer/core/thread.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/accesses.h"
#include "layer/watch/mem/ration.h"
#include "layer/watch/mem/statics.h"
#include "os/memory.h"
#include "os/stacks/libraries.h"
#include "os/thread_stack.h"

enum {
    SMALLEST_ALIGNMENT = 8, /* of any allocator's */
    LARGEST_STACK = 8 << 20,
    FRAMES_OF_A_FREE = 12,
    SMALL_STEP = 8, /* is at most that share of a block */
};

static atomic_bool has_stood_aside;

void *cc_allocate(size_t size, size_t alignment, bool zeroed, cc_stack stack)
{
    if (has_stood_aside || alignment == 0 || (alignment & (alignment - 1)) != 0)
        return NULL;
    void *block = cc_heap_allocate(size, alignment, zeroed, stack);
    if (!block && size <= PTRDIFF_MAX)
        cc_ration_count_unwatched();
    return block;
}

static bool is_on_this_stack(uintptr_t address)
{
    cc_stack_bounds stack;
    return address - (uintptr_t)&stack <= LARGEST_STACK && cc_thread_stack(&stack) &&
           stack.top - address - 1 < stack.size;
}

bool cc_refuses_foreign(void *pointer, const char *function)
{
    if (!pointer || cc_is_in_arena(pointer))
        return false;
    int saved_errno = errno;
    uintptr_t address = (uintptr_t)pointer;
    cc_owner owner = cc_libraries[cc_known_library_at(address)].owner;
    const char *object = NULL;
    if (owner == CC_OWNER_SUBJECT)
        object = "the address of a static variable or a constant";
    else if (is_on_this_stack(address))
        object = "an address on the stack";
    else if (address % SMALLEST_ALIGNMENT != 0 || !cc_is_readable(address))
        object = "a pointer that no allocator can have returned";
    if (object)
        cc_report_misuse((cc_misuse){CC_FOREIGN_FREE, function, .object = object,
                                     .stack = cc_stack_here(), .contained = true});
    errno = saved_errno;
    return object;
}

void cc_deallocate(void *pointer, const char *function)
{
    cc_stack stack = cc_stack_top(FRAMES_OF_A_FREE);
    /* A destructor that ends in a jump to free leaves no frame. */
    stack = stack ? stack : cc_static_origins[cc_current_destroyer].destructor;
    cc_slot slot = cc_heap_find_live(pointer, function, stack);
    if (slot.block)
        cc_heap_free(slot, function, stack);
}

/* To move a large array for each element that it gains would take quadratic time. */
static bool is_too_costly_to_move(size_t old_size, size_t size)
{
    size_t step = size > old_size ? size - old_size : old_size - size;
    size_t pages = old_size / cc_arena.page_size;
    return pages > 0 && step <= old_size / SMALL_STEP && !cc_ration_allows(pages + 1);
}

static void *allocate_with_room_to_grow(size_t size, cc_stack stack)
{
    void *block = cc_allocate(size + size / SMALL_STEP, 1, false, stack);
    if (block)
        cc_heap_resize(cc_slot_at(block), size, stack);
    return block;
}

/* It moves the block while there is time for that, so that a pointer into the old one is caught. */
void *cc_reallocate(void *pointer, size_t size, const char *function, cc_other_heap other)
{
    cc_stack stack = cc_stack_here();
    cc_slot old = cc_heap_find_live(pointer, function, stack);
    cc_stack owner = stack || !old.block ? stack : old.block->allocated;
    bool saves_time = old.block && is_too_costly_to_move(old.block->size, size);
    if (saves_time && cc_heap_resize(old, size, owner))
        return pointer;
    void *block =
        saves_time ? allocate_with_room_to_grow(size, owner) : cc_allocate(size, 1, false, owner);
    block = block ? block : other.allocate(other.heap, size);
    if (old.block && block) {
        CC_REAL(memcpy)(block, pointer, size < old.block->size ? size : old.block->size);
        cc_heap_free(old, function, stack);
    }
    return block;
}

bool cc_allocator_start(cc_excuse *excuse)
{
    if (!cc_trap_start(excuse) || !cc_slots_start()) {
        cc_say_unwatched("mem", "the heap, since the guarded heap could not be set up", 0);
        return false;
    }
    cc_misuse_start();
    cc_ration_start();
    cc_statics_start();
    cc_accesses_start();
    return true;
}

void cc_stand_aside(const char *unwatched)
{
    if (!atomic_exchange(&has_stood_aside, true))
        cc_say_unwatched("mem", unwatched, 0);
}

/* This comes after all exit handlers, and so after the subject's static destructors. */
__attribute__((destructor)) static void look_for_damage(void)
{
    cc_visit visit;
    if (cc_arena.size == 0 || cc_is_forked_child())
        return;
    cc_heap_check_all();
    cc_statics_check_all();
    if (cc_work_begin(&visit)) {
        cc_report_waiting_misuses();
        cc_ration_tell();
        cc_work_end(visit);
    }
}
