#include "os/plain_thread.h"

#include <stdlib.h>
#include <sys/resource.h>

bool cc_plain_thread_start(cc_own_thread *thread, void *(*run)(void *), void *argument)
{
    return pthread_create(thread, NULL, run, argument) == 0;
}

void cc_plain_thread_join(cc_own_thread thread)
{
    pthread_join(thread, NULL);
}

void cc_plain_thread_release(cc_own_thread thread)
{
    pthread_detach(thread);
}

bool cc_limit_main_stack(size_t size)
{
    return setrlimit(RLIMIT_STACK, &(struct rlimit){size, size}) == 0;
}

bool cc_at_program_exit(void (*work)(void))
{
    return atexit(work) == 0;
}
