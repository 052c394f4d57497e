/* Gives the subject its blocks from the watched heap, and takes them back from whoever frees them.
 * operator new, strdup, reallocarray and their kin all come here through malloc. */
#include <dlfcn.h>
#include <errno.h>

#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/accesses.h"
#include "layer/watch/mem/detours.h"
#include "layer/watch/mem/heap.h"
#include "layer/watch/mem/own_allocator.h"
#include "layer/watch/mem/ration.h"
#include "layer/watch/mem/statics.h"
#include "layer/watch/mem/trap.h"
#include "os/linux/libc.h"
#include "os/memory.h"
#include "os/stacks/libraries.h"

enum {
    SMALLEST_ALIGNMENT = 8, /* of any allocator's */
    LARGEST_STACK = 8 << 20,
    FRAMES_OF_A_FREE = 12,
    SMALL_STEP = 8, /* is at most that share of a block */
};

static atomic_bool has_stood_aside;
static cc_libc_malloc *next_malloc, *next_valloc, *next_pvalloc;
static cc_libc_calloc *next_calloc;
static cc_libc_memalign *next_memalign, *next_aligned_alloc;
static cc_libc_posix_memalign *next_posix_memalign;
static cc_libc_realloc *next_realloc, *next_subjects_realloc;
static cc_libc_free *next_free, *next_subjects_free;
static cc_libc_malloc_usable_size *next_usable_size;

/* Null leaves the request to the C library, which also knows how to refuse a bad one. */
static void *allocate(size_t size, size_t alignment, bool zeroed, cc_stack stack)
{
    if (has_stood_aside || alignment == 0 || (alignment & (alignment - 1)) != 0)
        return NULL;
    void *block = cc_heap_allocate(size, alignment, zeroed, stack);
    if (!block && size <= PTRDIFF_MAX)
        cc_ration_count_unwatched();
    return block;
}

static void *provide_malloc(size_t size)
{
    void *block = allocate(size, 1, false, cc_stack_here());
    return block ? block : next_malloc(size);
}

static void *provide_calloc(size_t count, size_t size)
{
    size_t total;
    bool overflows = __builtin_mul_overflow(count, size, &total);
    void *block = overflows ? NULL : allocate(total, 1, true, cc_stack_here());
    return block ? block : next_calloc(count, size);
}

static void *provide_memalign(size_t alignment, size_t size)
{
    void *block = allocate(size, alignment, false, cc_stack_here());
    return block ? block : next_memalign(alignment, size);
}

static void *provide_aligned_alloc(size_t alignment, size_t size)
{
    void *block = allocate(size, alignment, false, cc_stack_here());
    return block ? block : next_aligned_alloc(alignment, size);
}

static int provide_posix_memalign(void **result, size_t alignment, size_t size)
{
    void *block =
        alignment < sizeof(void *) ? NULL : allocate(size, alignment, false, cc_stack_here());
    if (!block)
        return next_posix_memalign(result, alignment, size);
    *result = block;
    return 0;
}

static void *provide_valloc(size_t size)
{
    void *block = allocate(size, cc_arena.page_size, false, cc_stack_here());
    return block ? block : next_valloc(size);
}

static void *provide_pvalloc(size_t size)
{
    size_t page = cc_arena.page_size, whole = (size + page - 1) / page * page;
    void *block = whole == 0 ? NULL : allocate(whole, page, false, cc_stack_here());
    return block ? block : next_pvalloc(size);
}

static bool is_on_this_stack(uintptr_t address)
{
    cc_stack_bounds stack;
    return address - (uintptr_t)&stack <= LARGEST_STACK && cc_thread_stack(&stack) &&
           stack.top - address - 1 < stack.size;
}

/* The subject may free a block of the runtime's or the C library's. These can be nobody's block. */
static bool refuses_foreign(void *pointer, const char *function)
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

static void anyones_free(void *pointer)
{
    if (!cc_is_in_arena(pointer)) {
        next_free(pointer);
        return;
    }
    cc_stack stack = cc_stack_top(FRAMES_OF_A_FREE);
    /* A destructor that ends in a jump to free leaves no frame. */
    stack = stack ? stack : cc_static_origins[cc_current_destroyer].destructor;
    cc_slot slot = cc_heap_find_live(pointer, "free()", stack);
    if (slot.block)
        cc_heap_free(slot, "free()", stack);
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
    void *block = allocate(size + size / SMALL_STEP, 1, false, stack);
    if (block)
        cc_heap_resize(cc_slot_at(block), size, stack);
    return block;
}

/* It moves the block while there is time for that, so that a pointer into the old one is caught. */
static void *anyones_realloc(void *pointer, size_t size)
{
    if (!cc_is_in_arena(pointer))
        return next_realloc(pointer, size);
    cc_stack stack = cc_stack_here();
    cc_slot old = cc_heap_find_live(pointer, "realloc()", stack);
    cc_stack owner = stack || !old.block ? stack : old.block->allocated;
    bool saves_time = old.block && is_too_costly_to_move(old.block->size, size);
    if (saves_time && cc_heap_resize(old, size, owner))
        return pointer;
    void *block = NULL;
    if (size > 0) {
        block =
            saves_time ? allocate_with_room_to_grow(size, owner) : allocate(size, 1, false, owner);
        block = block ? block : next_realloc(NULL, size);
    }
    if (old.block && block)
        CC_REAL(memcpy)(block, pointer, size < old.block->size ? size : old.block->size);
    if (old.block && (block || size == 0))
        cc_heap_free(old, "realloc()", stack);
    return block;
}

static void subjects_free(void *pointer)
{
    if (!refuses_foreign(pointer, "free()"))
        next_subjects_free(pointer);
}

static void *subjects_realloc(void *pointer, size_t size)
{
    if (!pointer || refuses_foreign(pointer, "realloc()"))
        return provide_malloc(size);
    return next_subjects_realloc(pointer, size);
}

static size_t anyones_usable_size(void *pointer)
{
    if (!cc_is_in_arena(pointer))
        return next_usable_size(pointer);
    const cc_block *block = cc_slot_at(pointer).block;
    return block ? block->size : 0;
}

#ifdef RTLD_DEEPBIND
static cc_libc_dlopen *next_dlopen;

/* Such a library calls the C library's free directly, which would choke on a watched block. */
static void *check_dlopen(const char *path, int flags)
{
    if (flags & RTLD_DEEPBIND && !atomic_exchange(&has_stood_aside, true))
        cc_say_unwatched("mem", "all blocks after the profiler loaded a library with RTLD_DEEPBIND",
                         0);
    return next_dlopen(path, flags);
}
#endif

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_MEM) || cc_is_malloc_replaced())
        return;
    if (!cc_trap_start() || !cc_slots_start()) {
        cc_say_unwatched("mem", "the heap, since the guarded heap could not be set up", 0);
        return;
    }
    cc_misuse_start();
    cc_ration_start();
    cc_statics_start();
    cc_accesses_start();
    cc_detours_start();
    CC_INTERCEPT(free, CC_ANYONE_PROVIDE, anyones_free, &next_free);
    CC_INTERCEPT(realloc, CC_ANYONE_PROVIDE, anyones_realloc, &next_realloc);
    CC_INTERCEPT(malloc_usable_size, CC_ANYONE_PROVIDE, anyones_usable_size, &next_usable_size);
    CC_INTERCEPT(free, CC_SUBJECT_PROVIDE, subjects_free, &next_subjects_free);
    CC_INTERCEPT(malloc, CC_SUBJECT_PROVIDE, provide_malloc, &next_malloc);
    CC_INTERCEPT(calloc, CC_SUBJECT_PROVIDE, provide_calloc, &next_calloc);
    CC_INTERCEPT(realloc, CC_SUBJECT_PROVIDE, subjects_realloc, &next_subjects_realloc);
    CC_INTERCEPT(memalign, CC_SUBJECT_PROVIDE, provide_memalign, &next_memalign);
    CC_INTERCEPT(aligned_alloc, CC_SUBJECT_PROVIDE, provide_aligned_alloc, &next_aligned_alloc);
    CC_INTERCEPT(posix_memalign, CC_SUBJECT_PROVIDE, provide_posix_memalign, &next_posix_memalign);
    CC_INTERCEPT(valloc, CC_SUBJECT_PROVIDE, provide_valloc, &next_valloc);
    CC_INTERCEPT(pvalloc, CC_SUBJECT_PROVIDE, provide_pvalloc, &next_pvalloc);
#ifdef RTLD_DEEPBIND
    CC_INTERCEPT(dlopen, CC_SUBJECT_CHECK, check_dlopen, &next_dlopen);
#endif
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

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
