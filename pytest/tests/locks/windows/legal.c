/* Uses of locks, of DllMain and of SuspendThread that look like deadlocks, and are not. */
#include "cases.h"

static SRWLOCK a, b, gate;

CASE(critical_section_entered_twice)
{
    static CRITICAL_SECTION section;
    if (!AT(MIDWAY))
        return;
    InitializeCriticalSection(&section);
    SetLastError(1234);
    EnterCriticalSection(&section);
    TAKE(&a);
    EnterCriticalSection(&section);
    LeaveCriticalSection(&section);
    DROP(&a);
    LeaveCriticalSection(&section);
    REQUIRE(GetLastError() == 1234 && section.RecursionCount == 0);
}

static void try_backwards(void)
{
    TAKE(&b);
    REQUIRE(TryAcquireSRWLockExclusive(&a));
    DROP(&a);
    DROP(&b);
}

CASE(second_lock_only_tried)
{
    if (AT(MIDWAY)) {
        BOTH(&a, &b);
        run_on(&first, try_backwards);
    }
}

static SRWLOCK *made;

static void lock_new_one_first(void)
{
    BOTH(made, &gate);
}

CASE(heap_block_used_again)
{
    if (!AT(MIDWAY))
        return;
    HANDLE heap = HeapCreate(0, 0, 0);
    SRWLOCK *old = HeapAlloc(heap, HEAP_ZERO_MEMORY, 64);
    BOTH(&gate, old + 3);
    HeapFree(heap, 0, old);
    made = (SRWLOCK *)HeapAlloc(heap, HEAP_ZERO_MEMORY, 64) + 3;
    REQUIRE(made == old + 3);
    run_on(&first, lock_new_one_first);
}

CASE(locks_of_one_call)
{
    SRWLOCK one = SRWLOCK_INIT, other = SRWLOCK_INIT;
    BOTH(&one, &other);
    BOTH(&other, &one);
}

static SRWLOCK early, late;

static void early_then_late(void)
{
    BOTH(&early, &late);
}

static void take_turns_by_joins(void)
{
    BOTH(&late, &early);
    join(begin_thread(early_then_late));
    BOTH(&late, &early);
}

CASE(one_thread_after_another)
{
    if (AT(MIDWAY))
        run_on(&first, take_turns_by_joins);
}

CASE(read_twice_with_no_writer)
{
    static SRWLOCK lock;
    AcquireSRWLockShared(&lock);
    AcquireSRWLockShared(&lock);
    ReleaseSRWLockShared(&lock);
    ReleaseSRWLockShared(&lock);
}

static void wait_for_condition(void)
{
    static CONDITION_VARIABLE never;
    TAKE(&a);
    TAKE(&b);
    REQUIRE(!SleepConditionVariableSRW(&never, &b, 1, 0) && GetLastError() == ERROR_TIMEOUT);
    DROP(&b);
    DROP(&a);
}

CASE(wait_for_a_condition)
{
    if (AT(MIDWAY)) {
        wait_for_condition();
        run_on(&first, wait_for_condition);
    }
}

static SRWLOCK slow;
static volatile LONG is_held;

static void hold_for_a_while(void)
{
    TAKE(&slow);
    is_held = 1;
    Sleep(130); /* long enough for the layer to look for a deadlock twice */
    DROP(&slow);
}

CASE(slow_holder)
{
    if (!AT(MIDWAY))
        return;
    HANDLE holder = begin_thread(hold_for_a_while);
    await(&is_held);
    TOUCH(&slow);
    join(holder);
}

/* Microsoft's C runtime, linked statically, does this under locks that a new thread takes too. */
CASE(c_runtime_looks_for_a_function)
{
    static SRWLOCK locale;
    TAKE(&locale);
    if (AT("load") || AT(MIDWAY)) {
        const wchar_t *name = AT("load") ? L"api-ms-win-core-fibers-l1-1-1" : L"version";
        GetProcAddress(LoadLibraryExW(name, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32), "FlsAlloc");
    }
    DROP(&locale);
}

static SRWLOCK constructed;

static void load_with_constructed_lock(void)
{
    TAKE(&constructed);
    use_library();
    DROP(&constructed);
}

/* The thread starts only once the constructors are done. */
CASE(constructor_starts_a_thread_and_takes_its_lock)
{
    static HANDLE thread;
    if (AT("load")) {
        thread = begin_thread(load_with_constructed_lock);
        TOUCH(&constructed);
        LoadLibraryA("kernel32.dll");
    } else if (AT(MIDWAY)) {
        join(thread);
    }
}

CASE(dll_main_waits_briefly_for_an_event)
{
    if (AT("thread end") && is_held)
        run_on(&second, nothing);
}

/* Windows has killed it by then. */
CASE(destructor_joins_a_thread_at_exit)
{
    if (AT("exit"))
        join(first.thread);
}

static SRWLOCK before, tried, inner, exporters;

static void sample_correctly(void)
{
    TAKE(&before);
    SUSPENDED(TOUCH(&inner));
    DROP(&before);
    SUSPENDED(TryAcquireSRWLockExclusive(&tried) ? DROP(&tried) : (void)0);
    SUSPENDED(TOUCH(&exporters));

    HANDLE own = HeapCreate(0, 0, 0), common = GetProcessHeap();
    SUSPENDED(HeapFree(own, 0, HeapAlloc(own, 0, 100)));
    HeapLock(common);
    SUSPENDED(HeapFree(common, 0, HeapAlloc(common, 0, 100)));
    HeapUnlock(common);
    walk_main_thread(nothing);
    free(malloc(100));
}

static void export_samples(void)
{
    TOUCH(&exporters);
}

CASE(correct_samplers)
{
    if (!AT(MIDWAY))
        return;
    run_on(&first, sample_correctly);
    run_on(&second, export_samples);
    BOTH(&before, &inner);
    TOUCH(&tried);
}
