#include "os/plain_thread.h"

#include "os/windows/system.h"

bool cc_plain_thread_start(cc_own_thread *thread, void *(*run)(void *), void *argument)
{
    *thread = CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)(uintptr_t)run, argument, 0, NULL);
    return *thread;
}

void cc_plain_thread_join(cc_own_thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

void cc_plain_thread_release(cc_own_thread thread)
{
    CloseHandle(thread);
}

bool cc_limit_main_stack(size_t size)
{
    (void)size;
    return true;
}

bool cc_at_program_exit(void (*work)(void))
{
    typedef int registrar(void (*work)(void));
    registrar *shared_atexit = (registrar *)cc_function_of(L"msvcrt.dll", "atexit");
    return shared_atexit && shared_atexit(work) == 0;
}
