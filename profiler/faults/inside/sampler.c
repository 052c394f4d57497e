/* Samplers with a pace of their own, whose samples outlive what they refer to. */
#include "faults/inside/sampler.h"

#include <stdatomic.h>

#include "base/buffer.h"
#include "os/plain_thread.h"

enum {
    PERIOD_MILLISECONDS = 20,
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
static cc_own_thread sampler;
static atomic_bool running;

/* Nothing unloads while this is held, and the count tells whether anything has since a sample. */
static cc_lock unloading = CC_LOCK_INITIALIZER;
static atomic_uint unloads;

HRESULT cc_faulty_sampler_note_unload(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self, (void)module;
    cc_lock_take(&unloading);
    unloads += own_flaw != NAMES_UNGUARDED;
    cc_lock_drop(&unloading);
    return S_OK;
}

static bool begin_naming(unsigned unloads_before)
{
    if (own_flaw != NAMES_UNGUARDED)
        cc_lock_take(&unloading);
    return unloads == unloads_before;
}

static void end_naming(void)
{
    if (own_flaw != NAMES_UNGUARDED)
        cc_lock_drop(&unloading);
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

void cc_faulty_sampler_note_address(uintptr_t address)
{
    static atomic_uint next;
    addresses[next++ % MOST_FRAMES] = address;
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
    if (!cc_plain_thread_start(&sampler, keep_sampling, NULL))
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

HRESULT cc_faulty_sampler_start_naming_addresses(void)
{
    return start(NAMES_UNGUARDED, look_up_addresses);
}

HRESULT cc_faulty_sampler_stop(ICorProfilerCallback11 *self)
{
    if (atomic_exchange(&running, false) && own_flaw != IS_NOT_JOINED)
        cc_plain_thread_join(sampler);
    return cc_reference_shutdown(self);
}

static const cc_fault faults[] = {
    {"name-after-resume", CC_SAMPLER(start_naming_late, cc_faulty_sampler_stop)},
    {"list-threads-before-suspension", CC_SAMPLER(start_listing_early, cc_faulty_sampler_stop)},
    {"sampler-outlasts-shutdown", CC_SAMPLER(start_unjoined, cc_faulty_sampler_stop)},
    {0},
};
CC_REGISTER_FAULTS(faults)
