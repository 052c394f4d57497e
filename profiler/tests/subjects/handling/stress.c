/* Stops a thread that is busy in the layer, by a signal, as fast as it can. Both the handler and
 * the thread that stops it then need the layer's tables, and each has a finding to report. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "handling.h"

enum {
    FEWEST_STOPS = 3000,
    TIMER_NANOSECONDS = 100 * 1000
};

static pthread_t victim, stopper;
static sem_t stopped, resumed;
static atomic_bool is_ending, is_over;
static atomic_uint stops, ticks;
static timer_t timer;

/* The layer looks the ID up, counts a finding, and keeps the call from the runtime. */
static void use_the_layer(void)
{
    ModuleID module;
    CC_CALL(info, GetFunctionInfo, 0x1000, NULL, &module, NULL);
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0) {
    }
}

static void stand_still(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
    int saved_errno = errno;
    sem_post(&stopped);
    wait_for(&resumed);
    errno = saved_errno;
}

static void tick(int number, siginfo_t *details, void *context)
{
    (void)details, (void)context;
    char text[16];
    ticks += snprintf(text, sizeof text, "%d", number) > 0;
}

static void *keep_busy(void *unused)
{
    while (!is_over)
        use_the_layer();
    return unused;
}

static void *keep_stopping(void *unused)
{
    for (; !is_ending || stops < FEWEST_STOPS; stops++) {
        pthread_kill(victim, SIGUSR1);
        wait_for(&stopped);
        use_the_layer();
        sem_post(&resumed);
        nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
        pthread_kill(victim, SIGPROF);
    }
    return unused;
}

void start_stress(void)
{
    sem_init(&stopped, 0, 0);
    sem_init(&resumed, 0, 0);
    install(SIGUSR1, stand_still, SA_RESTART);
    install(SIGPROF, tick, SA_RESTART);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    const struct timespec pause = {.tv_nsec = TIMER_NANOSECONDS};
    HOLDS(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
          timer_settime(timer, 0, &(struct itimerspec){pause, pause}, NULL) == 0);
    HOLDS(pthread_create(&victim, NULL, keep_busy, NULL) == 0 &&
          pthread_create(&stopper, NULL, keep_stopping, NULL) == 0);
}

void stop_stress(void)
{
    is_ending = true;
    pthread_join(stopper, NULL);
    is_over = true;
    pthread_join(victim, NULL);
    timer_delete(timer);
    printf("%u stops, %u ticks\n", stops, ticks);
    (void)fflush(stdout);
}
