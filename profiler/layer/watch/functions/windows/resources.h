/* Threads, timers and mappings. layer/watch/functions.h explains the rows. Every way to start a
 * thread leads to NtCreateThreadEx or RtlCreateUserThread, which are among the handles' rows. */
CC_FUNCTION(CreateThread, void *,
            (void *security, size_t stack, void *run, void *argument, uint32_t flags, uint32_t *id),
            (security, stack, run, argument, flags, id))

CC_FUNCTION(CreateThreadpoolTimer, void *,
            (void *callback, void *context, const cc_pool_environment *environment),
            (callback, context, environment))
CC_PROCEDURE(CloseThreadpoolTimer, (void *timer), (timer))
CC_FUNCTION(CreateTimerQueueTimer, int, CC_WORDS_7, CC_PASS_7)
CC_FUNCTION(DeleteTimerQueueTimer, int, (void *queue, void *timer, void *event),
            (queue, timer, event))
#define CC_POOL_CALLER(name, type, count) CC_FUNCTION(name, type, CC_WORDS_##count, CC_PASS_##count)
CC_POOL_CALLERS(CC_POOL_CALLER)
#undef CC_POOL_CALLER

/* VirtualAlloc, MapViewOfFile and their kin lead to these. */
CC_FUNCTION(NtAllocateVirtualMemory, int32_t,
            (void *process, void **start, uintptr_t limit, size_t *size, uint32_t kind,
             uint32_t access),
            (process, start, limit, size, kind, access))
CC_FUNCTION(NtAllocateVirtualMemoryEx, int32_t,
            (void *process, void **start, size_t *size, uint32_t kind, uint32_t access,
             void *options, uint32_t count),
            (process, start, size, kind, access, options, count))
CC_FUNCTION(NtFreeVirtualMemory, int32_t,
            (void *process, void **start, size_t *size, uint32_t kind),
            (process, start, size, kind))
CC_FUNCTION(NtMapViewOfSection, int32_t, CC_WORDS_10, CC_PASS_10)
CC_FUNCTION(NtMapViewOfSectionEx, int32_t, CC_WORDS_9, CC_PASS_9)
CC_FUNCTION(NtUnmapViewOfSection, int32_t, (void *process, void *address), (process, address))
CC_FUNCTION(NtUnmapViewOfSectionEx, int32_t, (void *process, void *address, uint32_t flags),
            (process, address, flags))
