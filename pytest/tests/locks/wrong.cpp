// Deadlocks that are possible, and do not happen. Each case is one finding.
#include "cases.h"

using Guard = std::lock_guard<std::mutex>;

#define BOTH_ORDERS(name, First, Second)                                                           \
    CASE(name)                                                                                     \
    {                                                                                              \
        static First a;                                                                            \
        static Second b;                                                                           \
        if (in != preemptive)                                                                      \
            return;                                                                                \
        both(a, b);                                                                                \
        worker->run([] { both(b, a); });                                                           \
    }
BOTH_ORDERS(plain_and_recursive, std::mutex, std::recursive_mutex)
BOTH_ORDERS(timed_and_shared, std::timed_mutex, std::shared_mutex)
BOTH_ORDERS(spin_and_c11, Spin, C11)

static void forwards(std::mutex &a, std::mutex &b)
{
    both(a, b);
}

static void backwards(std::mutex &a, std::mutex &b)
{
    both(b, a);
}

CASE(two_callbacks_on_one_thread)
{
    static std::mutex a, b;
    bool is_swapped = getenv("LOCK_SWAPPED");
    if (in == (is_swapped ? preemptive : "ModuleLoadFinished"))
        forwards(a, b);
    if (in == (is_swapped ? "ModuleLoadFinished" : preemptive))
        backwards(a, b);
}

CASE(long_cycle)
{
    static std::mutex ring[40];
    for (int i = 0; in == "ModuleLoadFinished" && i < 40; i++)
        both(ring[i], ring[(i + 1) % 40]);
}

CASE(outer_lock_only_read)
{
    static std::shared_mutex outer;
    static std::mutex a, b;
    if (in != preemptive)
        return;
    std::shared_lock reading(outer);
    both(a, b);
    worker->run([] {
        std::shared_lock reading(outer);
        both(b, a);
    });
}

CASE(outer_lock_released_early)
{
    static std::mutex outer, a, b;
    if (in != preemptive)
        return;
    outer.lock();
    a.lock();
    outer.unlock();
    touch(b);
    a.unlock();
    worker->run([] {
        Guard first(outer);
        both(b, a);
    });
}

CASE(held_after_a_try)
{
    static std::mutex a, b;
    if (in != preemptive)
        return;
    both(a, b);
    worker->run([] {
        std::unique_lock first(b, std::try_to_lock);
        touch(a);
    });
}

CASE(readers_behind_writers)
{
    static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    static Reader reader{&lock};
    static Writer writer{&lock};
    static std::mutex other;
    if (in != preemptive)
        return;
    second_worker->run([] { touch(writer); });
    both(reader, other);
    worker->run([] { both(other, reader); });
}

CASE(mutex_taken_again_after_a_wait)
{
    static std::mutex outer, inner;
    static std::condition_variable condition;
    if (in != preemptive)
        return;
    both(outer, inner);
    worker->run([] {
        std::unique_lock first(outer);
        Guard second(inner);
        condition.wait_for(first, std::chrono::milliseconds(1));
    });
}

CASE(shutdown_before_the_join)
{
    static std::mutex a, b;
    if (in == preemptive)
        worker->run([] { both(a, b); });
    if (in == "Shutdown")
        both(b, a);
}

CASE(across_suspension)
{
    static std::mutex lock;
    if (in == cooperative)
        touch(lock);
    if (in != preemptive)
        return;
    worker->run([] {
        Guard guard(lock);
        suspend_runtime();
        resume_runtime();
    });
}

CASE(across_collection)
{
    static std::recursive_mutex lock;
    if (in == "GarbageCollectionStarted")
        touch(lock);
    if (in != preemptive)
        return;
    second_worker->run(force_gc);
    worker->run([] {
        std::lock_guard guard(lock);
        force_gc();
    });
}

CASE(across_rejit)
{
    static std::mutex lock;
    if (in == "ReJITError")
        touch(lock);
    if (in != preemptive)
        return;
    second_worker->run([] { request_rejit(true); });
    worker->run([] {
        Guard guard(lock);
        request_rejit(false);
    });
}

CASE(kept_in_managed_code)
{
    static std::mutex lock;
    if (in == "ExceptionCatcherLeave")
        lock.unlock();
    if (in != preemptive)
        return;
    worker->run([] {
        suspend_runtime();
        touch(lock);
        resume_runtime();
    });
    lock.lock();
}
