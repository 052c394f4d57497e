/* What the rows need. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A UNICODE_STRING or an ANSI_STRING. */
typedef struct cc_counted_text {
    uint16_t size, room;
    void *start;
} cc_counted_text;

/* The start of a TP_CALLBACK_ENVIRON. */
typedef struct cc_pool_environment {
    uint32_t version;
    void *pool, *cleanup_group;
} cc_pool_environment;

/* For the delay and the period of CreateTimerQueueTimer. A timer that is due once, and soon, may
 * have deleted itself and freed the place of its handle before that call returns. */
static inline bool cc_is_fleeting_timer(const void *delay, const void *period)
{
    enum {
        SAFE_MILLISECONDS = 100
    };
    return (uint32_t)(uintptr_t)delay < SAFE_MILLISECONDS && (uint32_t)(uintptr_t)period == 0;
}

/* The parameters and the arguments of a row that passes most of them on unread. */
#define CC_WORDS_2 (void *a, void *b)
#define CC_PASS_2 (a, b)
#define CC_WORDS_3 (void *a, void *b, void *c)
#define CC_PASS_3 (a, b, c)
#define CC_WORDS_4 (void *a, void *b, void *c, void *d)
#define CC_PASS_4 (a, b, c, d)
#define CC_WORDS_5 (void *a, void *b, void *c, void *d, void *e)
#define CC_PASS_5 (a, b, c, d, e)
#define CC_WORDS_6 (void *a, void *b, void *c, void *d, void *e, void *f)
#define CC_PASS_6 (a, b, c, d, e, f)
#define CC_WORDS_7 (void *a, void *b, void *c, void *d, void *e, void *f, void *g)
#define CC_PASS_7 (a, b, c, d, e, f, g)
#define CC_WORDS_8 (void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h)
#define CC_PASS_8 (a, b, c, d, e, f, g, h)
#define CC_WORDS_9 (void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i)
#define CC_PASS_9 (a, b, c, d, e, f, g, h, i)
#define CC_WORDS_10                                                                                \
    (void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j)
#define CC_PASS_10 (a, b, c, d, e, f, g, h, i, j)
#define CC_WORDS_11                                                                                \
    (void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j,     \
     void *k)
#define CC_PASS_11 (a, b, c, d, e, f, g, h, i, j, k)
#define CC_WORDS_14                                                                                \
    (void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j,     \
     void *k, void *l, void *m, void *n)
#define CC_PASS_14 (a, b, c, d, e, f, g, h, i, j, k, l, m, n)

/* The system calls behind CreateFile, CreateEvent, socket and their kin. Each has its number of
 * parameters, the one that points to the new handle, and what a leak of that counts as. */
#define CC_NATIVE_OPENERS(ROW)                                                                     \
    ROW(NtCreateFile, 11, a, CC_DESCRIPTORS)                                                       \
    ROW(NtOpenFile, 6, a, CC_DESCRIPTORS)                                                          \
    ROW(NtCreateNamedPipeFile, 14, a, CC_DESCRIPTORS)                                              \
    ROW(NtCreateMailslotFile, 8, a, CC_DESCRIPTORS)                                                \
    ROW(NtCreateEvent, 5, a, CC_DESCRIPTORS)                                                       \
    ROW(NtOpenEvent, 3, a, CC_DESCRIPTORS)                                                         \
    ROW(NtCreateMutant, 4, a, CC_DESCRIPTORS)                                                      \
    ROW(NtOpenMutant, 3, a, CC_DESCRIPTORS)                                                        \
    ROW(NtCreateSemaphore, 5, a, CC_DESCRIPTORS)                                                   \
    ROW(NtOpenSemaphore, 3, a, CC_DESCRIPTORS)                                                     \
    ROW(NtCreateSection, 7, a, CC_DESCRIPTORS)                                                     \
    ROW(NtOpenSection, 3, a, CC_DESCRIPTORS)                                                       \
    ROW(NtCreateKey, 7, a, CC_DESCRIPTORS)                                                         \
    ROW(NtOpenKey, 3, a, CC_DESCRIPTORS)                                                           \
    ROW(NtOpenKeyEx, 4, a, CC_DESCRIPTORS)                                                         \
    ROW(NtCreateIoCompletion, 4, a, CC_DESCRIPTORS)                                                \
    ROW(NtCreateJobObject, 3, a, CC_DESCRIPTORS)                                                   \
    ROW(NtOpenProcess, 4, a, CC_DESCRIPTORS)                                                       \
    ROW(NtOpenThread, 4, a, CC_DESCRIPTORS)                                                        \
    ROW(NtOpenProcessToken, 3, c, CC_DESCRIPTORS)                                                  \
    ROW(NtOpenProcessTokenEx, 4, d, CC_DESCRIPTORS)                                                \
    ROW(NtOpenThreadToken, 4, d, CC_DESCRIPTORS)                                                   \
    ROW(NtOpenThreadTokenEx, 5, e, CC_DESCRIPTORS)                                                 \
    ROW(NtDuplicateToken, 6, f, CC_DESCRIPTORS)                                                    \
    ROW(NtOpenTimer, 3, a, CC_DESCRIPTORS)                                                         \
    ROW(NtCreateTimer, 4, a, CC_TIMERS)                                                            \
    ROW(NtCreateTimer2, 5, a, CC_TIMERS)                                                           \
    ROW(NtCreateThreadEx, 11, a, CC_THREADS)                                                       \
    ROW(RtlCreateUserThread, 10, i, CC_THREADS)

/* The calls in which a thread can block. Each has its number of parameters, and the one that
 * points to its time limit. */
#define CC_NATIVE_WAITS(ROW)                                                                       \
    ROW(NtDelayExecution, 2, b)                                                                    \
    ROW(NtWaitForSingleObject, 3, c)                                                               \
    ROW(NtWaitForMultipleObjects, 5, e)                                                            \
    ROW(NtSignalAndWaitForSingleObject, 4, d)                                                      \
    ROW(NtReadFile, 9, NULL)                                                                       \
    ROW(NtWriteFile, 9, NULL)                                                                      \
    ROW(NtFlushBuffersFile, 2, NULL)                                                               \
    ROW(NtDeviceIoControlFile, 10, NULL)                                                           \
    ROW(NtFsControlFile, 10, NULL)                                                                 \
    ROW(RtlSleepConditionVariableCS, 3, c)                                                         \
    ROW(RtlSleepConditionVariableSRW, 4, c)                                                        \
    ROW(RtlWaitOnAddress, 4, d)

/* What has the thread pool call a function, beside its timers. Each has the type of its result, and
 * its number of parameters. */
#define CC_POOL_CALLERS(ROW)                                                                       \
    ROW(CreateThreadpoolWork, void *, 3)                                                           \
    ROW(CreateThreadpoolWait, void *, 3)                                                           \
    ROW(CreateThreadpoolIo, void *, 4)                                                             \
    ROW(TrySubmitThreadpoolCallback, int, 3)                                                       \
    ROW(QueueUserWorkItem, int, 3)                                                                 \
    ROW(RegisterWaitForSingleObject, int, 6)                                                       \
    ROW(BindIoCompletionCallback, int, 3)
