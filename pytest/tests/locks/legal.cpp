// Uses of locks that look like deadlocks, and are not.
#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

#include "cases.h"

using Guard = std::lock_guard<std::mutex>;

CASE(common_outer_lock)
{
    static std::shared_mutex outer;
    static std::mutex a, b;
    if (in != preemptive)
        return;
    {
        std::shared_lock reading(outer);
        both(a, b);
    }
    worker->run([] {
        std::unique_lock writing(outer);
        both(b, a);
    });
}

CASE(try_and_timed_locks)
{
    static std::timed_mutex a, b;
    if (in != preemptive)
        return;
    both(a, b);
    worker->run([] {
        {
            std::scoped_lock all(b, a);
        }
        std::lock_guard first(b);
        if (a.try_lock_for(std::chrono::seconds(1)))
            a.unlock();
    });
}

CASE(address_used_again)
{
    static std::mutex global;
    alignas(std::mutex) static char room[sizeof(std::mutex)];
    static Spin spin;
    if (in != preemptive)
        return;
    both(global, *new (room) std::mutex);
    worker->run([] { both(*new (room) std::mutex, global); });
    both(global, spin);
    worker->run([] { both(*new (&spin) Spin, global); });
}

CASE(copy_of_a_lock)
{
    static pthread_rwlock_t model = PTHREAD_RWLOCK_INITIALIZER, copy;
    static Writer original{&model}, copied{&copy};
    static std::mutex other;
    if (in != preemptive)
        return;
    both(other, original);
    copy = model;
    worker->run([] { both(copied, other); });
}

CASE(locks_of_one_call)
{
    std::mutex a, b;
    both(a, b);
    both(b, a);
}

CASE(one_own_thread)
{
    static std::mutex a, b;
    if (in == preemptive) {
        worker->run([] { both(a, b); });
        worker->run([] { both(b, a); });
    }
}

CASE(before_the_start_and_after_the_join)
{
    static std::mutex a, b;
    static Worker *own;
    if (in == "Initialize") {
        both(b, a);
        own = new Worker;
    } else if (in == preemptive) {
        both(a, b);
        own->run([] { both(a, b); });
    } else if (in == "Shutdown") {
        own->join();
        both(b, a);
    }
}

CASE(one_thread_after_another)
{
    static std::mutex a, b;
    if (in != preemptive)
        return;
    static std::once_flag once;
    std::call_once(once, [] {
        worker->run([] {
            both(a, b);
            std::thread([] { both(b, a); }).join();
            thrd_t next;
            thrd_create(
                &next, [](void *) { return both(a, b), 7; }, nullptr);
            int result;
            if (thrd_join(next, &result) != thrd_success || result != 7)
                abort();
            both(b, a);
        });
    });
}

CASE(two_readers)
{
    static pthread_rwlock_t one = PTHREAD_RWLOCK_INITIALIZER, two = PTHREAD_RWLOCK_INITIALIZER;
    static Reader a{&one}, b{&two};
    static Writer writer{&one};
    if (in != preemptive)
        return;
    touch(writer);
    both(a, b);
    both(a, a);
    worker->run([] { both(b, a); });
}

CASE(recursive_and_error_checking)
{
    static std::recursive_mutex outer;
    static std::mutex inner;
    static pthread_mutex_t checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    std::lock_guard guard(outer);
    both(inner, outer);
    pthread_mutex_lock(&checking);
    errno = EDOM;
    if (pthread_mutex_lock(&checking) != EDEADLK || errno != EDOM)
        abort();
    pthread_mutex_unlock(&checking);
}

CASE(wait_for_a_condition)
{
    static std::mutex outer, inner;
    static std::condition_variable condition;
    auto wait = [] {
        Guard first(outer);
        std::unique_lock second(inner);
        condition.wait_for(second, std::chrono::milliseconds(1));
    };
    if (in == preemptive) {
        wait();
        worker->run(wait);
    }
}

static std::mutex nodes[4];

static void walk(std::vector<int> order)
{
    nodes[order[0]].lock();
    for (size_t i = 1; i < order.size(); i++) {
        nodes[order[i]].lock();
        nodes[order[i - 1]].unlock();
    }
    nodes[order.back()].unlock();
}

CASE(cancelled_in_a_condition_wait)
{
    static std::mutex of_the_condition, other;
    static std::atomic<int> step;
    if (in != preemptive || step)
        return;
    std::thread waiter([] {
        struct Cleanup {
            ~Cleanup()
            {
                std::lock_guard guard(other);
                step = 2;
                usleep(250000); // long enough for the layer to look for a deadlock twice
            }
        } cleanup;
        std::lock_guard guard(of_the_condition);
        step = 1;
        for (pthread_cond_t never = PTHREAD_COND_INITIALIZER;;)
            pthread_cond_wait(&never, of_the_condition.native_handle());
    });
    while (step < 1)
        usleep(100);
    pthread_cancel(waiter.native_handle());
    while (step < 2)
        usleep(100);
    both(of_the_condition, other);
    waiter.join();
}

CASE(hand_over_hand_in_a_list_that_changes)
{
    if (in == preemptive) {
        walk({0, 1, 2, 3});
        worker->run([] { walk({0, 3, 2, 1}); });
    }
}

CASE(by_address)
{
    static std::mutex accounts[20];
    auto transfer_all = [] {
        for (auto &from : accounts) {
            for (auto &to : accounts) {
                if (&from != &to)
                    both(*std::min(&from, &to), *std::max(&from, &to));
            }
        }
    };
    if (in == preemptive) {
        transfer_all();
        worker->run(transfer_all);
    }
}

CASE(released_by_a_jump)
{
    static std::mutex a, b;
    if (in == "ModuleLoadFinished") {
        a.lock();
        unlock_last = reinterpret_cast<int (*)(void *)>(pthread_mutex_unlock);
        to_unlock_last = &a;
    } else if (in == preemptive) {
        touch(b);
        worker->run([] { both(b, a); });
    }
}

CASE(released_by_another_thread)
{
    static std::mutex a, b;
    if (in == preemptive) {
        worker->run([] { a.lock(); });
        a.unlock();
        worker->run([] { touch(b); });
        both(b, a);
    }
}

CASE(slow_holder)
{
    static std::mutex lock;
    static std::atomic<bool> is_held;
    if (in == preemptive && !is_held) {
        std::thread holder([] {
            Guard guard(lock);
            is_held = true;
            usleep(130000);
        });
        while (!is_held)
            usleep(100);
        touch(lock);
        holder.join();
    }
}

CASE(thread_ends_with_a_lock_that_nobody_wants)
{
    if (in == "Initialize")
        std::thread([] { (new std::mutex)->lock(); }).join();
}

CASE(held_across_requests_that_wait_for_no_such_callback)
{
    static std::mutex compiling, cooperating;
    if (in == "JITCompilationStarted" || in == preemptive)
        touch(compiling);
    if (in == cooperative)
        touch(cooperating);
    if (in != preemptive)
        return;
    worker->run([] {
        Guard guard(compiling);
        force_gc();
        suspend_runtime();
        touch(cooperating);
        resume_runtime();
        Guard other(cooperating);
        request_rejit(false);
    });
}

CASE(held_from_one_preemptive_callback_to_the_next)
{
    static std::recursive_mutex lock;
    if (in == "JITCompilationStarted")
        lock.lock();
    if (in == "JITCompilationFinished")
        lock.unlock();
    if (in == cooperative)
        touch(lock);
}

CASE(recursive_lock_in_the_callers_own_callback)
{
    static std::recursive_mutex lock;
    static thread_local bool is_requesting;
    if (is_requesting)
        touch(lock);
    if (in != preemptive)
        return;
    worker->run([] {
        std::lock_guard guard(lock);
        is_requesting = true;
        force_gc();
        request_rejit(true);
        is_requesting = false;
    });
}
