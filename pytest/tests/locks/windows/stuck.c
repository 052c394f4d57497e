/* Deadlocks that really happen, and samplers that would run into one but for the layer's care. */
#include "cases.h"

enum {
    SAMPLES = 150
};

static SRWLOCK a, b;
static volatile LONG is_ready, is_done;

static void a_then_b(void)
{
    TAKE(&a);
    is_ready = 1;
    TAKE(&b);
}

CASE(two_locks)
{
    if (!AT(MIDWAY))
        return;
    TAKE(&b);
    begin_on(&first, a_then_b);
    await(&is_ready);
    TAKE(&a);
}

CASE(constructor_joins_its_thread)
{
    if (AT("load"))
        join(begin_thread(nothing));
}

static volatile LONG is_in_dll_main;

CASE(load_with_a_lock_that_dll_main_awaits)
{
    if (AT("thread start") && is_ready) {
        is_in_dll_main = 1;
        TOUCH(&a);
    }
    if (!AT(MIDWAY))
        return;
    TAKE(&a);
    is_ready = 1;
    begin_thread(nothing);
    await(&is_in_dll_main);
    use_library();
}

static void sample_with_lock(void)
{
    SUSPENDED(TOUCH(&a));
}

CASE(suspended_holder)
{
    if (AT(MIDWAY)) {
        TAKE(&a);
        run_on(&first, sample_with_lock);
    }
}

static void keep_lock(void)
{
    TAKE(&a);
}

CASE(exit_kills_the_holder)
{
    if (AT(MIDWAY))
        run_on(&first, keep_lock);
    if (AT("exit"))
        TAKE(&a);
}

/* The thread cannot start, so it never says that it is ready. */
CASE(constructor_awaits_its_thread)
{
    if (AT("load")) {
        hire(&first);
        run_on(&first, nothing);
    }
}

static void relock(void)
{
    BOTH(&a, &a);
}

static void await_b(void)
{
    TAKE(&b);
}

CASE(relock_and_a_callback_that_returns_with_a_lock)
{
    if (AT(MIDWAY)) {
        TAKE(&b);
        begin_on(&first, relock);
        begin_on(&second, await_b);
    } else if (AT("Shutdown")) {
        await(&is_done);
    }
}

static void spin(void)
{
    for (volatile int i = 0; i < 1000; i++)
        continue;
}

static void use_lock(void)
{
    TAKE(&a);
    spin();
    DROP(&a);
    spin();
}

static void use_heap(void)
{
    free(malloc(100000));
}

static job *shared_work;

static void sample_unluckily(void)
{
    for (int i = 0; i < SAMPLES; i++) {
        SUSPENDED(shared_work());
        is_ready = 1;
    }
    is_done = 1;
}

/* The first sample finds the thread with no lock. Later, it often has the one that is needed. */
static void be_sampled_in(job *work)
{
    shared_work = work;
    is_ready = is_done = 0;
    begin_on(&first, sample_unluckily);
    await(&is_ready);
    while (!is_done)
        work();
    WaitForSingleObject(first.done, INFINITE);
}

CASE(unlucky_sampler)
{
    if (AT(MIDWAY)) {
        be_sampled_in(use_lock);
        be_sampled_in(use_heap);
    }
}

/* Each of these takes locks of the layer's, and writes to its trace. */
static void use_layer(void)
{
    ask_about_module();
    BOTH(&a, &b);
    free(malloc(16));
}

static void sample_correctly(void)
{
    for (int i = 0; i < SAMPLES; i++)
        SUSPENDED((walk_main_thread(nothing), ask_about_thread()));
    for (int i = 0; i < SAMPLES; i++)
        walk_main_thread(ask_about_thread);
    is_done = 1;
}

CASE(correct_sampler_of_a_thread_in_the_layer)
{
    if (!AT(MIDWAY))
        return;
    begin_on(&first, sample_correctly);
    while (!is_done)
        use_layer();
}
