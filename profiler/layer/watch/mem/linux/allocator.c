/* Puts the watched heap in front of the C library's. operator new, strdup, reallocarray and their
 * kin all come here through malloc. */
#include <dlfcn.h>

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/allocator.h"
#include "layer/watch/mem/linux/buffers.h"
#include "layer/watch/mem/linux/detours.h"
#include "layer/watch/mem/linux/other_heaps.h"

static cc_libc_malloc *next_malloc, *next_valloc, *next_pvalloc;
static cc_libc_calloc *next_calloc;
static cc_libc_memalign *next_memalign, *next_aligned_alloc;
static cc_libc_posix_memalign *next_posix_memalign;
static cc_libc_realloc *next_realloc, *next_subjects_realloc;
static cc_libc_free *next_free, *next_subjects_free;
static cc_libc_malloc_usable_size *next_usable_size;

static void *provide_malloc(size_t size)
{
    void *block = cc_allocate(size, 1, false, cc_stack_here());
    return block ? block : next_malloc(size);
}

static void *provide_calloc(size_t count, size_t size)
{
    size_t total;
    bool overflows = __builtin_mul_overflow(count, size, &total);
    void *block = overflows ? NULL : cc_allocate(total, 1, true, cc_stack_here());
    return block ? block : next_calloc(count, size);
}

static void *provide_memalign(size_t alignment, size_t size)
{
    void *block = cc_allocate(size, alignment, false, cc_stack_here());
    return block ? block : next_memalign(alignment, size);
}

static void *provide_aligned_alloc(size_t alignment, size_t size)
{
    void *block = cc_allocate(size, alignment, false, cc_stack_here());
    return block ? block : next_aligned_alloc(alignment, size);
}

static int provide_posix_memalign(void **result, size_t alignment, size_t size)
{
    void *block =
        alignment < sizeof(void *) ? NULL : cc_allocate(size, alignment, false, cc_stack_here());
    if (!block)
        return next_posix_memalign(result, alignment, size);
    *result = block;
    return 0;
}

static void *provide_valloc(size_t size)
{
    void *block = cc_allocate(size, cc_arena.page_size, false, cc_stack_here());
    return block ? block : next_valloc(size);
}

static void *provide_pvalloc(size_t size)
{
    size_t page = cc_arena.page_size, whole = (size + page - 1) / page * page;
    void *block = whole == 0 ? NULL : cc_allocate(whole, page, false, cc_stack_here());
    return block ? block : next_pvalloc(size);
}

static void anyones_free(void *pointer)
{
    if (cc_is_in_arena(pointer))
        cc_deallocate(pointer, "free()");
    else
        next_free(pointer);
}

static void *allocate_in_libc(void *unused, size_t size)
{
    (void)unused;
    return next_realloc(NULL, size);
}

static void *anyones_realloc(void *pointer, size_t size)
{
    if (!cc_is_in_arena(pointer))
        return next_realloc(pointer, size);
    if (size > 0)
        return cc_reallocate(pointer, size, "realloc()", (cc_other_heap){allocate_in_libc, NULL});
    cc_deallocate(pointer, "realloc()");
    return NULL;
}

static void subjects_free(void *pointer)
{
    if (!cc_refuses_foreign(pointer, "free()"))
        next_subjects_free(pointer);
}

static void *subjects_realloc(void *pointer, size_t size)
{
    if (!pointer || cc_refuses_foreign(pointer, "realloc()"))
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
    if (flags & RTLD_DEEPBIND)
        cc_stand_aside("all blocks after the profiler loaded a library with RTLD_DEEPBIND");
    return next_dlopen(path, flags);
}
#endif

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_MEM) || cc_is_malloc_replaced() || !cc_allocator_start(NULL))
        return;
    cc_buffers_start();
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

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
