/* A case is a function that hears of each callback, and of each call of DllMain. LOCK_CASES names
 * the one to run, or is "all". */
#pragma once

#include <windows.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../stage.h"

static struct {
    const char *label;
    void (*hear)(const char *in);
} cases[64];
static int case_count;

#define CASE(name)                                                                                 \
    static void name(const char *in);                                                              \
    __attribute__((constructor)) static void list_##name(void)                                     \
    {                                                                                              \
        cases[case_count].hear = name;                                                             \
        cases[case_count++].label = #name;                                                         \
    }                                                                                              \
    static void name(const char *in)

#define AT(place) (strcmp(in, place) == 0)
/* A suspension of the runtime does not wait for this callback. Cases hear only of the first. */
#define MIDWAY "ExceptionSearchCatcherFound"
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

#define TAKE AcquireSRWLockExclusive
#define DROP ReleaseSRWLockExclusive
#define TOUCH(lock) (TAKE(lock), DROP(lock))
#define BOTH(first, second) (TAKE(first), TOUCH(second), DROP(first))

typedef void job(void);

static DWORD WINAPI do_job(void *given)
{
    ((job *)given)();
    return 0;
}

static HANDLE begin_thread(job *given)
{
    return CreateThread(NULL, 0, do_job, given, 0, NULL);
}

static void join(HANDLE thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

static void await(volatile LONG *flag)
{
    while (!*flag)
        Sleep(1);
}

/* A thread of the profiler's own, from Initialize on. It takes turns with its caller. */
typedef struct worker {
    HANDLE thread, given, done;
    job *next;
} worker;
static worker first, second;
static HANDLE main_thread;

static DWORD WINAPI work(void *given)
{
    for (worker *own = given; WaitForSingleObject(own->given, INFINITE) == 0; SetEvent(own->done))
        own->next();
    return 0;
}

static void hire(worker *hired)
{
    hired->given = CreateEventA(NULL, FALSE, FALSE, NULL);
    hired->done = CreateEventA(NULL, FALSE, FALSE, NULL);
    hired->thread = CreateThread(NULL, 0, work, hired, 0, NULL);
}

static void begin_on(worker *which, job *next)
{
    which->next = next;
    SetEvent(which->given);
}

static void run_on(worker *which, job *next)
{
    begin_on(which, next);
    WaitForSingleObject(which->done, INFINITE);
}

#define SUSPENDED(work)                                                                            \
    (REQUIRE(SuspendThread(main_thread) == 0), (work), ResumeThread(main_thread))

static void nothing(void)
{
}

/* No app has loaded it. */
static void use_library(void)
{
    REQUIRE(FreeLibrary(LoadLibraryA("msimg32.dll")));
}

/* What std::mutex calls in a build with Microsoft's shared C++ library. */
typedef struct {
    _Alignas(8) char room[80];
} std_mutex;

static void call_cxx_library(const char *name, std_mutex *mutex)
{
    static HMODULE library;
    library = library ? library : LoadLibraryA("msvcp140.dll");
    ((void (*)(std_mutex *, int))GetProcAddress(library, name))(mutex, 2);
}

void on_callback(const char *in)
{
    static char chosen[80];
    if (!*chosen)
        GetEnvironmentVariableA("LOCK_CASES", chosen, sizeof chosen);
    static LONG has_come;
    if (AT(MIDWAY) && InterlockedExchange(&has_come, 1))
        return;
    if (AT("Initialize")) {
        /* With the least that a sampler needs. */
        main_thread = OpenThread(THREAD_SUSPEND_RESUME, FALSE, GetCurrentThreadId());
        hire(&first);
        hire(&second);
    }
    for (int i = 0; i < case_count; i++) {
        if (strcmp(chosen, "all") == 0 || strcmp(chosen, cases[i].label) == 0)
            cases[i].hear(in);
    }
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved)
{
    on_callback((const char *[]){"exit", "load", "thread start", "thread end"}[reason]);
    return TRUE;
}
