/* Follows mmap and its kin. */
#include <sys/syscall.h>

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/mappings.h"

static cc_libc_mmap *next_mmap, *next_mmap64;
static cc_libc_mremap *next_mremap;
static cc_libc_munmap *next_munmap;
static cc_libc_syscall *after_subjects_syscall, *after_anyones_syscall;

/* To map over pages of one's own commits them or gives them back, and acquires nothing. */
static void *note_mapped(void *start, size_t size, int flags)
{
    if (start != MAP_FAILED && !(flags & MAP_FIXED))
        cc_assign_pages(start, size, cc_stack_here());
    return start;
}

static void *watch_mmap(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    return note_mapped(next_mmap(at, size, access, flags, file, offset), size, flags);
}

static void *watch_mmap64(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    return note_mapped(next_mmap64(at, size, access, flags, file, offset), size, flags);
}

static void *watch_mremap(void *start, size_t size, size_t new_size, int flags, void *at)
{
    cc_stack stack = cc_assign_pages(start, size, 0);
    void *moved = next_mremap(start, size, new_size, flags, at);
    if (moved == MAP_FAILED)
        cc_assign_pages(start, size, stack);
    else
        cc_assign_pages(moved, new_size, stack);
    return moved;
}

static int watch_munmap(void *start, size_t size)
{
    cc_assign_pages(start, size, 0);
    return next_munmap(start, size);
}

static long subjects_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    long result = after_subjects_syscall(number, a, b, c, d, e, f);
    if (number == SYS_mmap)
        note_mapped((void *)result, (size_t)b, (int)d);
    return result;
}

static long anyones_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_munmap || number == SYS_mremap)
        cc_assign_pages((void *)a, (size_t)b, 0);
    return after_anyones_syscall(number, a, b, c, d, e, f);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK))
        return;
    CC_INTERCEPT(munmap, CC_ANYONE_TRACK, watch_munmap, &next_munmap);
    CC_INTERCEPT(mremap, CC_ANYONE_TRACK, watch_mremap, &next_mremap);
    CC_INTERCEPT(syscall, CC_ANYONE_TRACK, anyones_syscall, &after_anyones_syscall);
    CC_INTERCEPT(mmap, CC_SUBJECT_TRACK, watch_mmap, &next_mmap);
    CC_INTERCEPT(mmap64, CC_SUBJECT_TRACK, watch_mmap64, &next_mmap64);
    CC_INTERCEPT(syscall, CC_SUBJECT_TRACK, subjects_syscall, &after_subjects_syscall);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
