/* What gives Windows a function to call later, or takes one back. layer/watch/functions.h explains
 * the rows. heap.h and resources.h have more. */
CC_FUNCTION(RtlRemoveVectoredExceptionHandler, uint32_t, (void *handle), (handle))
CC_FUNCTION(RtlAddVectoredContinueHandler, void *, (uint32_t is_first, void *handler),
            (is_first, handler))
CC_FUNCTION(RtlRemoveVectoredContinueHandler, uint32_t, (void *handle), (handle))
CC_FUNCTION(SetUnhandledExceptionFilter, void *, (void *filter), (filter))
CC_FUNCTION(SetConsoleCtrlHandler, int, (void *handler, int adds), (handler, adds))

CC_FUNCTION(FlsAlloc, uint32_t, (void *callback), (callback))
CC_FUNCTION(FlsSetValue, int, (uint32_t index, void *value), (index, value))
CC_FUNCTION(FlsFree, int, (uint32_t index), (index))

CC_PROCEDURE(SetThreadpoolTimer,
             (void *timer, const int64_t *due, uint32_t period, uint32_t window),
             (timer, due, period, window))
CC_FUNCTION(SetThreadpoolTimerEx, int,
            (void *timer, const int64_t *due, uint32_t period, uint32_t window),
            (timer, due, period, window))
CC_FUNCTION(ChangeTimerQueueTimer, int, (void *queue, void *timer, uint32_t due, uint32_t period),
            (queue, timer, due, period))
CC_FUNCTION(DeleteTimerQueue, int, (void *queue), (queue))
CC_FUNCTION(DeleteTimerQueueEx, int, (void *queue, void *event), (queue, event))
