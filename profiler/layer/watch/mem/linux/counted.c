/* Keeps the census while `leak` is watched without `mem`. The blocks are then the C library's. */
#include "layer/watch/mem/counted.h"
#include "layer/core/part.h"
#include "layer/watch/intercept.h"

static cc_libc_malloc *next_malloc;
static cc_libc_calloc *next_calloc;
static cc_libc_realloc *next_realloc, *next_any_realloc;
static cc_libc_free *next_free;
static cc_libc_memalign *next_memalign, *next_aligned_alloc;
static cc_libc_posix_memalign *next_posix_memalign;

static void *count_malloc(size_t size)
{
    return cc_count_block(next_malloc(size), size);
}

static void *count_calloc(size_t count, size_t size)
{
    return cc_count_block(next_calloc(count, size), count * size);
}

static void *count_realloc(void *block, size_t size)
{
    return cc_count_block(next_realloc(block, size), size);
}

static void *count_memalign(size_t alignment, size_t size)
{
    return cc_count_block(next_memalign(alignment, size), size);
}

static void *count_aligned_alloc(size_t alignment, size_t size)
{
    return cc_count_block(next_aligned_alloc(alignment, size), size);
}

static int count_posix_memalign(void **block, size_t alignment, size_t size)
{
    int error = next_posix_memalign(block, alignment, size);
    if (error == 0)
        cc_count_block(*block, size);
    return error;
}

static void *discount_realloc(void *block, size_t size)
{
    cc_discount_block(block);
    return next_any_realloc(block, size);
}

static void discount_free(void *block)
{
    cc_discount_block(block);
    next_free(block);
}

static void start(void)
{
    if (cc_is_watched(CC_WATCH_MEM) || !cc_is_watched(CC_WATCH_LEAK))
        return;
    CC_INTERCEPT(free, CC_ANYONE_TRACK, discount_free, &next_free);
    CC_INTERCEPT(realloc, CC_ANYONE_TRACK, discount_realloc, &next_any_realloc);
    CC_INTERCEPT(realloc, CC_SUBJECT_TRACK, count_realloc, &next_realloc);
    CC_INTERCEPT(malloc, CC_SUBJECT_TRACK, count_malloc, &next_malloc);
    CC_INTERCEPT(calloc, CC_SUBJECT_TRACK, count_calloc, &next_calloc);
    CC_INTERCEPT(memalign, CC_SUBJECT_TRACK, count_memalign, &next_memalign);
    CC_INTERCEPT(aligned_alloc, CC_SUBJECT_TRACK, count_aligned_alloc, &next_aligned_alloc);
    CC_INTERCEPT(posix_memalign, CC_SUBJECT_TRACK, count_posix_memalign, &next_posix_memalign);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
