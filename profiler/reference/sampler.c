#include "reference/sampler.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/hash.h"
#include "log/events.h"
#include "log/visit.h"
#include "os/monitor.h"
#include "os/pause.h"
#include "reference/settings.h"

enum {
    DEEPEST_STACK = 1024,
    SHORTEST_INTERVAL = 10, /* microseconds */
    LONGEST_INTERVAL = 1000000,
    /* The thread may be blocked inside the runtime, and the app must still exit. */
    LONGEST_JOIN_SECONDS = 2
};

typedef struct stack {
    uint32_t count;
    FunctionID frames[DEEPEST_STACK];
} stack;

/* How many times all threads have been sampled. A scenario reads it, to stay in one place until it
 * has been seen there. */
CC_EXPORT _Atomic uint64_t corcheck_sample_rounds;

static cc_own_thread sampler;
static atomic_bool running;
static unsigned interval;

static HRESULT add_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                         const uint8_t *registers, void *context)
{
    (void)ip, (void)frame, (void)size, (void)registers;
    stack *walked = context;
    if (function == 0) /* a run of native frames */
        return S_OK;
    if (walked->count == DEEPEST_STACK)
        return S_FALSE;
    walked->frames[walked->count++] = function;
    return S_OK;
}

static void sample_thread(ICorProfilerInfo12 *info, ThreadID thread)
{
    stack walked;
    walked.count = 0;
    HRESULT result = CC_CALL(info, DoStackSnapshot, thread, add_frame, 0, &walked, NULL, 0);
    if (walked.count > 0)
        cc_log_Sample(thread, result == S_OK, walked.count, walked.frames);
}

/* The stacks are logged before the runtime resumes, when their threads and functions may die. */
static void sample_all(ICorProfilerInfo12 *info)
{
    /* This fails until the runtime has started, and while something else has it suspended. */
    if (FAILED(info->vtbl->SuspendRuntime(info)))
        return;
    ICorProfilerThreadEnum *threads = NULL;
    if (SUCCEEDED(CC_CALL(info, EnumThreads, &threads)) && threads) {
        ThreadID thread;
        uint32_t count;
        while (CC_CALL(threads, Next, 1, &thread, &count) == S_OK && count == 1)
            sample_thread(info, thread);
        CC_RELEASE(threads);
        corcheck_sample_rounds++;
    }
    info->vtbl->ResumeRuntime(info);
}

static void *keep_sampling(void *unused)
{
    for (uint64_t turn = 0; running; turn++) {
        /* A fixed pause could fall into step with a loop of the app's. */
        uint64_t jitter = cc_hash(CC_HASH_START, &turn, sizeof turn) % (interval + 1);
        cc_sleep_microseconds(interval / 2 + (unsigned)jitter);
        cc_visit visit = cc_visit_begin(0);
        if (running && cc_info())
            sample_all(cc_info());
        cc_visit_end(visit);
    }
    return unused;
}

COR_PRF_MONITOR cc_sampler_events(void)
{
    return cc_setting("CORCHECK_SAMPLE_INTERVAL") ? COR_PRF_ENABLE_STACK_SNAPSHOT : 0;
}

bool cc_sampler_start(void)
{
    const char *text = cc_setting("CORCHECK_SAMPLE_INTERVAL");
    if (!text)
        return true;
    char *end;
    long microseconds = strtol(text, &end, 10);
    if (*end != '\0' || microseconds < SHORTEST_INTERVAL || microseconds > LONGEST_INTERVAL)
        return cc_refuse("CORCHECK_SAMPLE_INTERVAL must be %d to %d microseconds, not %s",
                         SHORTEST_INTERVAL, LONGEST_INTERVAL, text);
    interval = (unsigned)microseconds;
    running = true;
    if (cc_own_thread_start(&sampler, "corcheck-sample", keep_sampling))
        return true;
    running = false;
    return cc_refuse("the sampler's thread could not be started");
}

void cc_sampler_stop(void)
{
    if (atomic_exchange(&running, false))
        cc_own_thread_join(sampler, LONGEST_JOIN_SECONDS);
}
