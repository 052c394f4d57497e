/* Spends the app's first ExceptionThrown in the way that SLOW names, and prints how long it was. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "minimal/subject.h"
#include "slow/core.h"

enum {
    SLOW_MILLISECONDS = 300,
    CROWDED_MILLISECONDS = 600,
    CROWD = 16,
};

static ICorProfilerInfo2 *info;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];
static atomic_bool crowd_may_go;

static bool told(const char *word)
{
    const char *words = getenv("SLOW");
    return words && strstr(words, word);
}

static long long milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static void spin(clockid_t clock, long duration)
{
    for (long long end = milliseconds(clock) + duration; milliseconds(clock) < end;) {
    }
}

static void start(void *(*run)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, NULL) == 0)
        pthread_detach(thread);
}

static void *jostle(void *unused)
{
    while (!crowd_may_go) {
    }
    return unused;
}

static void crowd_own_core(void)
{
    keep_to_one_core();
    for (int i = 0; i < CROWD; i++)
        start(jostle);
}

/* Says when it has the lock, and again when it has dropped it. */
static void *keep_waiting(void *unused)
{
    pthread_mutex_lock(&lock);
    if (write(ends[1], "", 1) == 1)
        usleep(SLOW_MILLISECONDS * 1000);
    pthread_mutex_unlock(&lock);
    close(ends[1]);
    return unused;
}

static void wait_for_helper(void)
{
    char byte;
    if (pipe(ends) != 0)
        return;
    start(keep_waiting);
    while (read(ends[0], &byte, 1) == 1 && told("pipe")) {
    }
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

static HRESULT sleep_at_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                              const uint8_t *registers, void *context)
{
    (void)function, (void)ip, (void)frame, (void)size, (void)registers, (void)context;
    usleep(SLOW_MILLISECONDS * 1000);
    return S_FALSE;
}

static void spend_time(void)
{
    uint32_t mask;
    if (told("crowded"))
        crowd_own_core();
    if (told("blink"))
        usleep(1);
    if (told("queue"))
        spin(CLOCK_MONOTONIC, CROWDED_MILLISECONDS);
    if (told("sleep"))
        usleep(SLOW_MILLISECONDS * 1000);
    if (told("burn"))
        spin(CLOCK_THREAD_CPUTIME_ID, SLOW_MILLISECONDS);
    for (int i = 0; told("slices") && i < SLOW_MILLISECONDS; i++) {
        usleep(1000);
        CC_CALL(info, GetEventMask, &mask);
    }
    if (told("lock") || told("pipe"))
        wait_for_helper();
    if (told("nested"))
        CC_CALL(info, DoStackSnapshot, 0, sleep_at_frame, 0, NULL, NULL, 0);
    crowd_may_go = true;
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    static atomic_bool done;
    if (atomic_exchange(&done, true))
        return S_OK;
    long long began = milliseconds(CLOCK_MONOTONIC);
    spend_time();
    dprintf(STDOUT_FILENO, "slow for %lld\n", milliseconds(CLOCK_MONOTONIC) - began);
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo2);
    return CC_CALL(info, SetEventMask, COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_ENABLE_STACK_SNAPSHOT);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ExceptionThrown = exception_thrown;
}
