/* Deadlocks that are possible, and do not happen. Each case is one finding, and its name is in that
 * of a function on one of the finding's stacks. */
#include <objbase.h>

#include <pthread.h>

#include "cases.h"

static CRITICAL_SECTION section;
static SRWLOCK srw;

static void srw_then_section(void)
{
    TAKE(&srw);
    EnterCriticalSection(&section);
    LeaveCriticalSection(&section);
    DROP(&srw);
}

CASE(order_of_a_section_and_an_srw_lock)
{
    if (!AT(MIDWAY))
        return;
    InitializeCriticalSectionAndSpinCount(&section, 4000);
    EnterCriticalSection(&section);
    TOUCH(&srw);
    LeaveCriticalSection(&section);
    run_on(&first, srw_then_section);
}

static std_mutex mutexes[2];

static void lock_mutexes(int outer)
{
    call_cxx_library("_Mtx_lock", &mutexes[outer]);
    call_cxx_library("_Mtx_lock", &mutexes[!outer]);
    call_cxx_library("_Mtx_unlock", &mutexes[!outer]);
    call_cxx_library("_Mtx_unlock", &mutexes[outer]);
}

static void lock_mutexes_backwards(void)
{
    lock_mutexes(1);
}

CASE(order_in_the_shared_cxx_library)
{
    if (!AT(MIDWAY))
        return;
    call_cxx_library("_Mtx_init_in_situ", &mutexes[0]);
    call_cxx_library("_Mtx_init_in_situ", &mutexes[1]);
    lock_mutexes(0);
    run_on(&first, lock_mutexes_backwards);
}

static SRWLOCK outer, inner;

static void wait_with_inner(void)
{
    static CONDITION_VARIABLE never;
    TAKE(&outer);
    TAKE(&inner);
    SleepConditionVariableSRW(&never, &outer, 1, 0);
    DROP(&inner);
    DROP(&outer);
}

CASE(order_after_a_condition_wait)
{
    if (AT(MIDWAY)) {
        BOTH(&outer, &inner);
        run_on(&first, wait_with_inner);
    }
}

CASE(release_in_the_wrong_mode)
{
    static SRWLOCK lock;
    if (AT(MIDWAY)) {
        AcquireSRWLockShared(&lock);
        DROP(&lock);
        REQUIRE(!lock.Ptr);
    }
}

CASE(release_of_a_free_section)
{
    static CRITICAL_SECTION free_one;
    if (AT(MIDWAY)) {
        InitializeCriticalSection(&free_one);
        LeaveCriticalSection(&free_one);
        REQUIRE(free_one.RecursionCount == 0);
    }
}

static SRWLOCK looking_up, joining;

static void look_up_with_lock(void)
{
    TAKE(&looking_up);
    GetProcAddress(GetModuleHandleA("ntdll.dll"), "NtClose");
    DROP(&looking_up);
}

CASE(loader_and_a_lock_across_a_lookup)
{
    if (AT("thread start"))
        TOUCH(&looking_up);
    if (AT(MIDWAY)) {
        run_on(&first, look_up_with_lock);
        join(begin_thread(nothing));
    }
}

static volatile LONG has_begun, is_joining;

static void linger(void)
{
    has_begun = 1;
    await(&is_joining);
    Sleep(300);
}

CASE(loader_and_a_lock_across_a_join)
{
    if (AT("thread start"))
        TOUCH(&joining);
    if (!AT(MIDWAY))
        return;
    HANDLE thread = begin_thread(linger);
    await(&has_begun);
    TAKE(&joining);
    is_joining = 1;
    join(thread);
    DROP(&joining);
}

/* Runs `work` once, in DllMain, on a thread that starts for the purpose. */
static void in_dll_main(const char *in, volatile LONG *is_due, job *work)
{
    if (AT("thread start") && InterlockedExchange(is_due, 0))
        work();
    if (AT(MIDWAY)) {
        *is_due = 1;
        join(begin_thread(nothing));
    }
}

CASE(loader_and_a_call_of_the_runtime)
{
    static volatile LONG is_due;
    in_dll_main(in, &is_due, ask_about_module);
}

static int (*get_function)(const wchar_t *type, const wchar_t *method, void *, void *, void *,
                           void **found);

/* The runtime's own helper is managed code, whatever it is asked for. */
static void call_managed_code(void)
{
    void *found;
    get_function(L"System.GC", L"Nothing", NULL, NULL, NULL, &found);
}

static void find_managed_code(void)
{
    enum {
        GET_FUNCTION_POINTER = 6
    };
    FARPROC get = GetProcAddress(GetModuleHandleA("hostfxr.dll"), "hostfxr_get_runtime_delegate");
    ((int (*)(void *, int, void *))get)(NULL, GET_FUNCTION_POINTER, &get_function);
    REQUIRE(get_function);
}

CASE(loader_and_managed_code)
{
    static volatile LONG is_due;
    if (AT(MIDWAY) && !get_function)
        run_on(&first, find_managed_code);
    in_dll_main(in, &is_due, call_managed_code);
}

CASE(risk_of_com)
{
    if (AT("load"))
        CoInitializeEx(NULL, COINIT_MULTITHREADED), CoUninitialize();
}

CASE(risk_of_a_timed_join)
{
    if (AT("load"))
        REQUIRE(WaitForSingleObject(begin_thread(nothing), 20) == WAIT_TIMEOUT);
}

static SRWLOCK queue, names;

static void stop_and_take_a_lock_behind_another_(void)
{
    SUSPENDED(TOUCH(&queue));
}

static void export_with_names(void)
{
    BOTH(&queue, &names);
}

CASE(stop_and_take_a_lock_behind_another)
{
    if (AT(MIDWAY)) {
        run_on(&first, stop_and_take_a_lock_behind_another_);
        run_on(&second, export_with_names);
        TOUCH(&names);
    }
}

static FILE *log_file;

static void stop_and_log_(void)
{
    SUSPENDED(fputs("sampled", log_file));
}

CASE(stop_and_log)
{
    if (!AT(MIDWAY))
        return;
    log_file = fopen("NUL", "w");
    fputs("first, which allocates", log_file);
    run_on(&first, stop_and_log_);
    fputs("thrown", log_file);
}

static void stop_and_look_up_(void)
{
    HMODULE library = GetModuleHandleA("ntdll.dll");
    SUSPENDED(GetProcAddress(library, "NtClose"));
}

CASE(stop_and_look_up)
{
    if (AT(MIDWAY))
        run_on(&first, stop_and_look_up_);
}

static void *volatile frame;

static void stop_by_a_walk_and_allocate_frame(void)
{
    frame = malloc(16);
}

static void walk(void)
{
    walk_main_thread(stop_by_a_walk_and_allocate_frame);
}

CASE(stop_by_a_walk_and_allocate)
{
    if (AT(MIDWAY))
        run_on(&first, walk);
}

CASE(unwatched_locks)
{
    if (AT("Initialize"))
        ReleaseMutex(CreateMutexA(NULL, TRUE, NULL));
    if (AT("never"))
        WaitOnAddress(&frame, &log_file, sizeof frame, 0);
    if (AT("never"))
        InitOnceExecuteOnce(NULL, NULL, NULL, NULL);
    if (AT("never"))
        pthread_once(NULL, NULL);
}
