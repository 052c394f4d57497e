/* Misuses of SRW locks, of the loader lock, and of SuspendThread. */
#include <stdlib.h>

#include "faults/inside/worker.h"
#include "os/thread.h"

#define IMPORTED __declspec(dllimport)
IMPORTED void AcquireSRWLockShared(cc_lock *lock);
IMPORTED void ReleaseSRWLockShared(cc_lock *lock);
IMPORTED void *LoadLibraryA(const char *path);
IMPORTED int FreeLibrary(void *library);
IMPORTED void *OpenThread(uint32_t rights, int is_inherited, uint32_t id);
IMPORTED uint32_t SuspendThread(void *thread);
IMPORTED uint32_t ResumeThread(void *thread);
IMPORTED int CloseHandle(void *handle);

enum {
    SUSPEND_AND_RESUME = 2,
    SAMPLE_SIZE = 256
};

static cc_lock table = CC_LOCK_INITIALIZER;
static volatile unsigned entries;

static void change_table(void)
{
    cc_lock_take(&table);
    entries++;
    cc_lock_drop(&table);
}

static HRESULT read_table_twice(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    cc_on_worker(change_table);
    AcquireSRWLockShared(&table);
    if (cc_near_miss)
        ReleaseSRWLockShared(&table);
    AcquireSRWLockShared(&table);
    ReleaseSRWLockShared(&table);
    if (!cc_near_miss)
        ReleaseSRWLockShared(&table);
    return S_OK;
}

static HRESULT release_on_both_paths(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    cc_fault_fires();
    AcquireSRWLockShared(&table);
    ReleaseSRWLockShared(&table);
    if (cc_near_miss)
        AcquireSRWLockShared(&table);
    ReleaseSRWLockShared(&table);
    return S_OK;
}

/* No app has loaded it. */
static void use_library(void)
{
    void *library = LoadLibraryA("msimg32.dll");
    if (library)
        FreeLibrary(library);
}

static CC_THREAD_LOCAL void (*at_end)(void);

/* The loader calls this as it does DllMain, and a thread-local variable's destructor. */
static void destroy_thread_locals(void)
{
    if (at_end)
        at_end();
}

typedef struct last_work {
    void (*work)(void);
    bool is_under_loader_lock;
} last_work;

static void *end_with_work(void *given)
{
    const last_work *last = given;
    if (last->is_under_loader_lock)
        at_end = last->work;
    else
        last->work();
    cc_at_thread_exit(destroy_thread_locals);
    return NULL;
}

static void end_thread_with(void (*work)(void), bool is_under_loader_lock)
{
    cc_on_own_thread(end_with_work, &(last_work){work, is_under_loader_lock});
}

static bool is_first_time(void)
{
    static atomic_bool has_come;
    if (atomic_exchange(&has_come, true))
        return false;
    cc_fault_fires();
    return true;
}

static void *flush(void *unused)
{
    entries = 0;
    return unused;
}

static void flush_on_helper(void)
{
    cc_on_own_thread(flush, NULL);
}

static HRESULT join_at_threads_end(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    if (is_first_time())
        end_thread_with(flush_on_helper, !cc_near_miss);
    return S_OK;
}

static HRESULT load_at_threads_end(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    if (is_first_time())
        end_thread_with(use_library, !cc_near_miss);
    return S_OK;
}

static void load_with_table(void)
{
    cc_lock_take(&table);
    if (cc_near_miss)
        cc_lock_drop(&table);
    use_library();
    if (!cc_near_miss)
        cc_lock_drop(&table);
}

/* The worker lives all the while, so it could have loaded just as the other thread ended. */
static HRESULT lock_at_threads_end(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    if (cc_on_worker(load_with_table))
        end_thread_with(change_table, true);
    return S_OK;
}

static uint32_t sampled;
static void *volatile sample;

static void while_suspended(void (*work)(void))
{
    void *thread = OpenThread(SUSPEND_AND_RESUME, false, sampled);
    SuspendThread(thread);
    work();
    ResumeThread(thread);
    CloseHandle(thread);
}

static void count_sample(void)
{
    entries++;
}

static void sample_into_table(void)
{
    if (cc_near_miss)
        cc_lock_take(&table);
    while_suspended(cc_near_miss ? count_sample : change_table);
    if (cc_near_miss)
        cc_lock_drop(&table);
}

static void allocate_sample(void)
{
    sample = malloc(SAMPLE_SIZE);
}

static void sample_into_heap(void)
{
    if (cc_near_miss)
        allocate_sample();
    while_suspended(cc_near_miss ? count_sample : allocate_sample);
    free(sample);
}

static void be_sampled(void (*sampler)(void))
{
    if (!cc_gets_worker())
        return;
    sampled = cc_thread_id();
    cc_give_job(sampler);
    cc_await_job();
}

static HRESULT lock_after_sample(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    be_sampled(sample_into_table);
    change_table();
    return S_OK;
}

static HRESULT have_sample_allocated(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    be_sampled(sample_into_heap);
    return S_OK;
}

static HRESULT count_allocation(ICorProfilerCallback11 *self, ObjectID object, ClassID class)
{
    (void)self, (void)object, (void)class;
    change_table();
    return S_OK;
}

static HRESULT count_suspension(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self, (void)thread;
    if (cc_near_miss)
        entries++;
    else
        change_table();
    return S_OK;
}

/* No thread is stopped by now, so the trace may be written. */
static HRESULT fire_after_suspension(ICorProfilerCallback11 *self)
{
    (void)self;
    cc_fault_fires();
    return S_OK;
}

static const cc_fault faults[] = {
    {"srw-lock-read-twice", CC_WITH_WORKER, .on.ExceptionThrown = read_table_twice},
    {"srw-lock-released-twice", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionThrown = release_on_both_paths},
    {"join-under-loader-lock", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionSearchCatcherFound = join_at_threads_end},
    {"load-under-loader-lock", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionSearchCatcherFound = load_at_threads_end},
    {"lock-across-load-library", CC_WITH_WORKER,
     .on.ExceptionSearchCatcherFound = lock_at_threads_end},
    {"sampler-locks-after-suspending", CC_WITH_WORKER,
     .on.ExceptionSearchCatcherFound = lock_after_sample},
    {"sampler-allocates-after-suspending", CC_WITH_WORKER,
     .on.ExceptionSearchCatcherFound = have_sample_allocated},
    {"lock-in-thread-suspended", .on.ObjectAllocated = count_allocation,
     .on.RuntimeThreadSuspended = count_suspension,
     .on.RuntimeResumeFinished = fire_after_suspension},
    {0},
};
CC_REGISTER_FAULTS(faults)
