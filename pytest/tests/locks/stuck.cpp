// Deadlocks that really happen, and a profiler with more locks than the layer has room for.
#include "cases.h"

using Guard = std::lock_guard<std::mutex>;

static std::mutex a, b;
static std::atomic<bool> has_a, has_b;

static void await(std::atomic<bool> &flag)
{
    while (!flag)
        usleep(100);
}

static void hold_a_and(void (*then)())
{
    worker->begin([then] {
        Guard guard(a);
        has_a = true;
        then();
    });
    await(has_a);
}

CASE(two_locks)
{
    if (in != preemptive)
        return;
    Guard guard(b);
    hold_a_and([] { touch(b); });
    touch(a);
}

CASE(wait_for_a_condition)
{
    if (in != preemptive)
        return;
    worker->begin([] {
        std::unique_lock first(a);
        Guard second(b);
        has_b = true;
        for (std::condition_variable never;;)
            never.wait_for(first, std::chrono::milliseconds(1));
    });
    await(has_b);
    both(a, b);
}

CASE(suspension)
{
    if (in == cooperative) {
        hold_a_and(suspend_runtime);
        touch(a);
    }
}

CASE(collection)
{
    if (in == "GarbageCollectionStarted") {
        hold_a_and(force_gc);
        touch(a);
    } else if (in == preemptive) {
        second_worker->run(force_gc);
    }
}

CASE(rejit)
{
    if (in == "ReJITError") {
        hold_a_and([] { request_rejit(false); });
        touch(a);
    } else if (in == preemptive) {
        second_worker->run([] { request_rejit(true); });
    }
}

CASE(stopped_holder)
{
    if (in != preemptive)
        return;
    a.lock();
    worker->begin([] {
        suspend_runtime();
        has_a = true;
        touch(a);
    });
    await(has_a);
}

static void hold_b_and_await_a_condition()
{
    static std::mutex of_the_condition;
    Guard kept(b);
    std::unique_lock released(of_the_condition);
    for (std::condition_variable never;;)
        never.wait(released);
}

CASE(callback_returns_with_lock)
{
    if (in == preemptive && !has_a.exchange(true)) {
        a.lock();
        worker->begin([] {
            has_b = true;
            touch(a);
        });
        await(has_b);
        second_worker->begin(hold_b_and_await_a_condition);
    } else if (in == "Shutdown") {
        worker->join();
    }
}

CASE(many_locks)
{
    if (in != preemptive || has_a.exchange(true))
        return;
    for (int i = 0; i < 1000000; i++) {
        std::mutex own;
        both(a, own);
    }
    both(a, b);
    worker->run([] { both(b, a); });
}
