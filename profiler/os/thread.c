#include "os/thread.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static atomic_bool have_exit_key;
static void (*_Atomic exit_handler)(void);

void cc_lock_take(cc_lock *lock)
{
    pthread_mutex_lock(lock);
}

void cc_lock_drop(cc_lock *lock)
{
    pthread_mutex_unlock(lock);
}

uint32_t cc_process_id(void)
{
    return (uint32_t)getpid();
}

uint32_t cc_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

void cc_sleep_milliseconds(unsigned milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    while (nanosleep(&left, &left) != 0) {
    }
}

static void run_exit_handler(void *unused)
{
    (void)unused;
    exit_handler();
}

static void create_exit_key(void)
{
    have_exit_key = pthread_key_create(&exit_key, run_exit_handler) == 0;
}

/* Once the library is unloaded, a thread's exit must not call into it. */
__attribute__((destructor)) static void delete_exit_key(void)
{
    if (atomic_exchange(&have_exit_key, false))
        pthread_key_delete(exit_key);
}

void cc_at_thread_exit(void (*handler)(void))
{
    exit_handler = handler;
    pthread_once(&exit_key_once, create_exit_key);
    if (have_exit_key)
        pthread_setspecific(exit_key, &exit_key);
}

void cc_at_fork_in_child(void (*handler)(void))
{
    pthread_atfork(NULL, NULL, handler);
}
