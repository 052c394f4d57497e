/* Samplers with a pace of their own, whose samples outlive what they refer to. */
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <ucontext.h>

#include "base/buffer.h"
#include "faults/fault.h"
#include "os/thread.h"

enum {
    PERIOD_MILLISECONDS = 20,
    TICK_MICROSECONDS = 4000,
    MOST_THREADS = 64,
    MOST_FRAMES = 256,
};

typedef enum flaw {
    NO_FLAW,
    NAMES_UNGUARDED,
    LISTS_EARLY,
    IS_NOT_JOINED
} flaw;

static flaw own_flaw;
static void (*take_sample)(void);
static pthread_t sampler;
static atomic_bool running;

/* Nothing unloads while this is held, and the count tells whether anything has since a sample. */
static pthread_mutex_t unloading = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint unloads;

static HRESULT note_unload(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self, (void)module;
    pthread_mutex_lock(&unloading);
    unloads += own_flaw != NAMES_UNGUARDED;
    pthread_mutex_unlock(&unloading);
    return S_OK;
}

static bool begin_naming(unsigned unloads_before)
{
    if (own_flaw != NAMES_UNGUARDED)
        pthread_mutex_lock(&unloading);
    return unloads == unloads_before;
}

static void end_naming(void)
{
    if (own_flaw != NAMES_UNGUARDED)
        pthread_mutex_unlock(&unloading);
}

static void name(FunctionID function)
{
    ClassID class;
    ModuleID module;
    mdToken token;
    cc_fault_fires();
    cc_runtime->vtbl->GetFunctionInfo(cc_runtime, function, &class, &module, &token);
}

typedef struct sample {
    uint32_t count;
    FunctionID frames[MOST_FRAMES];
} sample;

static HRESULT add_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                         const uint8_t *registers, void *context)
{
    (void)ip, (void)frame, (void)size, (void)registers;
    sample *taken = context;
    if (function != 0 && taken->count < MOST_FRAMES)
        taken->frames[taken->count++] = function;
    return S_OK;
}

static uint32_t list_threads(ThreadID threads[MOST_THREADS])
{
    ICorProfilerThreadEnum *all = NULL;
    uint32_t count = 0;
    if (SUCCEEDED(cc_runtime->vtbl->EnumThreads(cc_runtime, &all)) && all) {
        all->vtbl->Next(all, MOST_THREADS, threads, &count);
        CC_RELEASE(all);
    }
    return count;
}

static void walk_threads(void)
{
    ThreadID threads[MOST_THREADS];
    sample taken = {0};
    unsigned unloads_before = unloads;
    uint32_t count = own_flaw == LISTS_EARLY ? list_threads(threads) : 0;
    if (FAILED(cc_runtime->vtbl->SuspendRuntime(cc_runtime)))
        return;
    count = own_flaw == LISTS_EARLY ? count : list_threads(threads);
    for (uint32_t i = 0; i < count; i++)
        cc_runtime->vtbl->DoStackSnapshot(cc_runtime, threads[i], add_frame, 0, &taken, NULL, 0);
    cc_runtime->vtbl->ResumeRuntime(cc_runtime);
    bool is_fresh = begin_naming(unloads_before);
    for (uint32_t i = 0; is_fresh && i < taken.count; i++)
        name(taken.frames[i]);
    end_naming();
}

static _Atomic uintptr_t addresses[MOST_FRAMES];

static void note_address(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details;
    static atomic_uint next;
    const mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
#ifdef __aarch64__
    addresses[next++ % MOST_FRAMES] = registers->pc;
#else
    addresses[next++ % MOST_FRAMES] = (uintptr_t)registers->gregs[REG_RIP];
#endif
}

static void look_up_addresses(void)
{
    static unsigned unloads_before;
    bool is_fresh = begin_naming(unloads_before);
    for (size_t i = 0; i < CC_LENGTH(addresses); i++) {
        uintptr_t address = atomic_exchange(&addresses[i], 0);
        FunctionID function;
        if (address && is_fresh &&
            cc_runtime->vtbl->GetFunctionFromIP(cc_runtime, address, &function) == S_OK)
            name(function);
    }
    unloads_before = unloads;
    end_naming();
}

static void *keep_sampling(void *unused)
{
    for (cc_sleep_milliseconds(PERIOD_MILLISECONDS); running;
         cc_sleep_milliseconds(PERIOD_MILLISECONDS))
        take_sample();
    return unused;
}

static HRESULT start(flaw wanted, void (*way)(void))
{
    own_flaw = cc_near_miss ? NO_FLAW : wanted;
    take_sample = way;
    running = true;
    if (pthread_create(&sampler, NULL, keep_sampling, NULL) != 0)
        running = false;
    return S_OK;
}

static HRESULT start_naming_late(void)
{
    return start(NAMES_UNGUARDED, walk_threads);
}

static HRESULT start_listing_early(void)
{
    return start(LISTS_EARLY, walk_threads);
}

static HRESULT start_unjoined(void)
{
    return start(IS_NOT_JOINED, walk_threads);
}

static HRESULT start_timer(void)
{
    struct sigaction action = {.sa_sigaction = note_address, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct itimerval ticks = {{0, TICK_MICROSECONDS}, {0, TICK_MICROSECONDS}};
    if (sigaction(SIGPROF, &action, NULL) != 0 || setitimer(ITIMER_PROF, &ticks, NULL) != 0)
        return E_FAIL;
    return start(NAMES_UNGUARDED, look_up_addresses);
}

static HRESULT stop(ICorProfilerCallback11 *self)
{
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    if (atomic_exchange(&running, false) && own_flaw != IS_NOT_JOINED)
        pthread_join(sampler, NULL);
    return cc_reference_shutdown(self);
}

#define SAMPLER(start)                                                                             \
    COR_PRF_ENABLE_STACK_SNAPSHOT, .finish = (start), .on.Shutdown = stop,                         \
                                   .on.ModuleUnloadStarted = note_unload

static const cc_fault faults[] = {
    {"name-after-resume", SAMPLER(start_naming_late)},
    {"name-signalled-address", SAMPLER(start_timer)},
    {"list-threads-before-suspension", SAMPLER(start_listing_early)},
    {"sampler-outlasts-shutdown", SAMPLER(start_unjoined)},
    {0},
};
CC_REGISTER_FAULTS(faults)
