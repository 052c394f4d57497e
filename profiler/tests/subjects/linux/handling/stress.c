/* Stops a thread that is busy in the layer, by a signal, as fast as it can. Both the handler and
 * the thread that stops it then need the layer's tables, and each has a finding to report. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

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

/* All that the other families watch, of what a handler may do. */
static void use_the_watch(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int saved_errno = errno;
    if (pthread_mutex_trylock(&lock) == 0)
        pthread_mutex_unlock(&lock);
    close(open("/dev/null", O_RDONLY));
    munmap(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    errno = saved_errno;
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
    if (ticks % 8 == 0)
        use_the_watch();
}

static void *keep_busy(void *unused)
{
    static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
    for (unsigned round = 0; !is_over; round++) {
        pthread_mutex_lock(&outer);
        pthread_mutex_lock(&inner);
        pthread_mutex_unlock(&inner);
        pthread_mutex_unlock(&outer);
        use_the_layer();
        if (round % 16 == 0) {
            void *volatile block = malloc(1);
            free(block);
            use_the_watch();
        }
    }
    return unused;
}

static void *keep_stopping(void *unused)
{
    for (; !is_ending || stops < FEWEST_STOPS; stops++) {
        pthread_kill(victim, SIGUSR1);
        wait_for(&stopped);
        use_the_layer();
        use_the_watch();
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
