/* One allocation of the subject's fails. malloc and operator new call HeapAlloc, and then fail in
 * their own ways. */
#include "layer/inject/shortage/stacks.h"
#include "layer/watch/askers_windows.h"
#include "os/loader.h"

enum {
    RAISES = 0x4,   /* an exception, in place of returning null */
    NOT_ENOUGH = 8, /* ERROR_NOT_ENOUGH_MEMORY */
};

static cc_libc_RtlAllocateHeap *next_RtlAllocateHeap;
static cc_libc_RtlReAllocateHeap *next_RtlReAllocateHeap;

/* A linked-in C runtime starts in the DLL's entry point, and Microsoft's does not always survive a
 * failure there. Its frames cannot be told from those of the profiler's own constructors. */
static bool strikes(uint32_t flags, const char *function)
{
    return !(flags & RAISES) && !cc_holds_loader_lock() && cc_is_subjects_own(cc_approach_here()) &&
           cc_shortage_strikes(CC_SHORT_OF_MEMORY, function);
}

/* These two leave the last error alone. */
static void *refuse_RtlAllocateHeap(void *heap, uint32_t flags, size_t size)
{
    return strikes(flags, "HeapAlloc") ? NULL : next_RtlAllocateHeap(heap, flags, size);
}

static void *refuse_RtlReAllocateHeap(void *heap, uint32_t flags, void *block, size_t size)
{
    return strikes(flags, "HeapReAlloc") ? NULL : next_RtlReAllocateHeap(heap, flags, block, size);
}

#define ALLOCATES(name, parameters, arguments)                                                     \
    CC_SHORTAGE(CC_SHORT_OF_MEMORY, NOT_ENOUGH, name, void *, parameters, arguments, true, NULL)

ALLOCATES(LocalAlloc, (uint32_t flags, size_t size), (flags, size))
ALLOCATES(GlobalAlloc, (uint32_t flags, size_t size), (flags, size))
ALLOCATES(CoTaskMemAlloc, (size_t size), (size))

static void intercept(void)
{
    CC_MAY_REFUSE_EVERYWHERE(RtlAllocateHeap);
    CC_MAY_REFUSE_EVERYWHERE(RtlReAllocateHeap);
    CC_MAY_REFUSE(LocalAlloc);
    CC_MAY_REFUSE(GlobalAlloc);
    CC_MAY_REFUSE(CoTaskMemAlloc);
}

CC_REGISTER_SHORTAGE("malloc", intercept)
