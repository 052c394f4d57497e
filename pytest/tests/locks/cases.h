/* A case is a function that hears of each callback. LOCK_CASES names those to run, or is "all". */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <threads.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

#include "stage.h"

struct Case {
    const char *name;
    void (*hear)(const std::string &callback);
};
static std::vector<Case> &cases = *new std::vector<Case>;

#define CASE(name)                                                                                 \
    static void name(const std::string &in);                                                       \
    static bool name##_is_listed = (cases.push_back({#name, name}), true);                         \
    static void name(const std::string &in)

/* A suspension does not wait for the second of these, which comes just after the first. */
static const char cooperative[] = "ExceptionThrown", preemptive[] = "ExceptionSearchCatcherFound";

/* A thread of the profiler's own. It takes turns with its caller, so that no case hangs by chance.
 */
class Worker
{
  public:
    Worker()
    {
        sem_init(&given, 0, 0);
        sem_init(&done, 0, 0);
        thread = std::thread([this] {
            for (wait(given); job; wait(given)) {
                std::function<void()>{job}();
                sem_post(&done);
            }
        });
    }
    void begin(std::function<void()> next)
    {
        job = next;
        sem_post(&given);
    }
    void run(std::function<void()> next)
    {
        begin(next);
        wait(done);
    }
    void join()
    {
        begin(nullptr);
        thread.join();
    }

  private:
    static void wait(sem_t &signal)
    {
        while (sem_wait(&signal) != 0) {
        }
    }
    sem_t given, done;
    std::function<void()> job;
    std::thread thread;
};
static Worker *worker, *second_worker;

/* Inlined, so that each use is a site of its own. */
template <class First, class Second>
[[gnu::always_inline]] static inline void both(First &first, Second &second)
{
    std::lock_guard<First> outer(first);
    std::lock_guard<Second> inner(second);
}

template <class Lock> static void touch(Lock &lock)
{
    std::lock_guard<Lock> guard(lock);
}

struct Spin {
    pthread_spinlock_t word;
    Spin()
    {
        pthread_spin_init(&word, 0);
    }
    void lock()
    {
        pthread_spin_lock(&word);
    }
    void unlock()
    {
        pthread_spin_unlock(&word);
    }
};

struct C11 {
    mtx_t mutex;
    C11()
    {
        mtx_init(&mutex, mtx_plain);
    }
    void lock()
    {
        mtx_lock(&mutex);
    }
    void unlock()
    {
        mtx_unlock(&mutex);
    }
};

struct Reader {
    pthread_rwlock_t *rwlock;
    void lock()
    {
        pthread_rwlock_rdlock(rwlock);
    }
    void unlock()
    {
        pthread_rwlock_unlock(rwlock);
    }
};

struct Writer {
    pthread_rwlock_t *rwlock;
    void lock()
    {
        pthread_rwlock_wrlock(rwlock);
    }
    void unlock()
    {
        pthread_rwlock_unlock(rwlock);
    }
};

void on_callback(const char *name)
{
    std::string in = name, chosen = getenv("LOCK_CASES");
    if (in == "Initialize") {
        worker = new Worker;
        second_worker = new Worker;
    }
    for (const Case &each : cases) {
        if (chosen == "all" || chosen == each.name)
            each.hear(in);
    }
}
