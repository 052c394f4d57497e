/* Races that the profiler nearly always wins, until a schedule makes it lose. */
#include <stdatomic.h>
#include <stdlib.h>

#include "faults/fault.h"
#include "log/visit.h"
#include "os/plain_thread.h"

enum {
    SURELY_ENOUGH_MILLISECONDS = 200
};

/* A map from each thread to the class of its latest exception. */
typedef struct entry {
    uint32_t thread;
    ClassID class;
    struct entry *next;
} entry;

static entry *_Atomic entries;
static atomic_uint entries_added;
static cc_lock entries_lock = CC_LOCK_INITIALIZER;

static HRESULT add_entry(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    entry *added = calloc(1, sizeof *added);
    if (!added)
        abort();
    bool may_ask = cc_fault_strikes();
    if (cc_near_miss)
        cc_lock_take(&entries_lock);
    *added = (entry){cc_thread_id(), .next = entries};
    if (may_ask)
        CC_CALL(cc_runtime, GetClassFromObject, exception, &added->class);
    entries = added;
    entries_added++;
    if (cc_near_miss)
        cc_lock_drop(&entries_lock);
    return S_OK;
}

/* Each exception has added an entry, so there must be that many. */
static void *walk_entries(void *unused)
{
    const entry *volatile each = entries;
    for (unsigned left = entries_added; left > 0; left--)
        each = each->next; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
    return unused;
}

/* On a thread of its own, since Windows' runtime would swallow a crash in Shutdown. */
static HRESULT report_entries(ICorProfilerCallback11 *self)
{
    cc_on_own_thread(walk_entries, NULL);
    return cc_reference_shutdown(self);
}

typedef struct statistics {
    atomic_uint compiled;
} statistics;

static statistics *_Atomic totals;
static atomic_bool closing;
static atomic_uint in_flight;

static bool make_totals(void)
{
    totals = calloc(1, sizeof *totals);
    return totals;
}

static HRESULT count_compiled(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                              BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    BOOL dynamic;
    cc_fault_fires();
    in_flight++;
    if (!closing && SUCCEEDED(CC_CALL(cc_runtime, IsFunctionDynamic, function, &dynamic)))
        totals->compiled++;
    in_flight--;
    return S_OK;
}

static HRESULT free_totals(ICorProfilerCallback11 *self)
{
    closing = true;
    for (int waited = 0; in_flight > 0 && (cc_near_miss || waited < SURELY_ENOUGH_MILLISECONDS);
         waited += 10)
        cc_sleep_milliseconds(10);
    free(atomic_exchange(&totals, NULL));
    return cc_reference_shutdown(self);
}

/* Work for a thread of the profiler's own. It is never freed, since that thread may outlive the
 * wait for it. */
typedef struct job {
    uintptr_t id;
    void (*work)(struct job *);
    const mdToken *_Atomic result;
    mdToken token;
    atomic_bool started, done;
} job;

static void *run_job(void *argument)
{
    job *given = argument;
    given->started = true;
    given->work(given);
    given->done = true;
    return NULL;
}

/* The near miss waits for as long as it takes. */
static const job *hand_over(void (*work)(job *), uintptr_t id)
{
    job *made = calloc(1, sizeof *made);
    cc_own_thread worker;
    if (!made)
        abort();
    made->id = id;
    made->work = work;
    if (!cc_plain_thread_start(&worker, run_job, made))
        run_job(made);
    else
        cc_plain_thread_release(worker);
    while (!made->started)
        cc_sleep_milliseconds(1);
    uint64_t end = cc_nanoseconds() + SURELY_ENOUGH_MILLISECONDS * UINT64_C(1000000);
    while (!made->done && (cc_near_miss || cc_nanoseconds() < end))
        cc_sleep_milliseconds(1);
    return made;
}

static void find_token(job *given)
{
    ClassID class;
    ModuleID module;
    CC_CALL(cc_runtime, GetFunctionInfo, given->id, &class, &module, &given->token);
    given->result = &given->token;
}

static HRESULT note_catcher(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self;
    static _Atomic mdToken last_catcher;
    if (cc_fault_strikes())
        atomic_store(&last_catcher, *hand_over(find_token, function)->result);
    return S_OK;
}

static void measure_name(job *given)
{
    uint32_t length;
    CC_CALL(cc_runtime, GetModuleInfo, given->id, NULL, 0, &length, NULL, NULL);
}

static HRESULT describe_plugin(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    uint32_t length;
    COR_PRF_MODULE_FLAGS flags;
    if (SUCCEEDED(status) && cc_info() &&
        SUCCEEDED(
            CC_CALL(cc_runtime, GetModuleInfo2, module, NULL, 0, &length, NULL, NULL, &flags)) &&
        flags & COR_PRF_MODULE_COLLECTIBLE && cc_fault_strikes())
        hand_over(measure_name, module);
    return S_OK;
}

static const cc_fault faults[] = {
    {"unsynchronised-map", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = add_entry,
     .on.Shutdown = report_entries},
    {"shutdown-race", COR_PRF_MONITOR_JIT_COMPILATION, .install = make_totals,
     .on.JITCompilationFinished = count_compiled, .on.Shutdown = free_totals},
    {"assume-worker-is-quick", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionSearchCatcherFound = note_catcher},
    {"worker-races-unload", .on.ModuleLoadFinished = describe_plugin},
    {0},
};
CC_REGISTER_FAULTS(faults)
