/* Keeps things for each exception, or with STRANGER=short, expects never to be refused any. */
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "stranger.h"

static void keep_string(void)
{
    SysAllocString(L"an exception's name");
}

static void keep_event(void)
{
    CreateEventW(NULL, FALSE, FALSE, NULL);
}

static void keep_waitable_timer(void)
{
    CreateWaitableTimerW(NULL, FALSE, NULL);
}

static void keep_view(void)
{
    static HANDLE section;
    if (!section)
        section = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, 1 << 20, NULL);
    MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0);
}

static void trust_malloc(void)
{
    *(volatile char *)malloc(1) = 1;
}

static void trust_heap(void)
{
    *(volatile char *)HeapAlloc(GetProcessHeap(), 0, 1) = 1;
}

/* The C runtime allocates for its own ends here too, and that is never refused. */
static void test_stream(void)
{
    FILE *stream = fopen("NUL", "w");
    if (stream)
        fputs("thrown", stream), fclose(stream);
}

static unsigned answer(void *where)
{
    return *(void **)where = where, 0;
}

static void trust_thread(void)
{
    void *volatile answered = NULL;
    HANDLE thread = (HANDLE)_beginthreadex(NULL, 0, answer, (void *)&answered, 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    *(volatile char *)answered;
}

void on_initialize(const char *how)
{
}

void on_exception(const char *how)
{
    if (strcmp(how, "strings") == 0)
        keep_string(), keep_view();
    else if (strcmp(how, "handles") == 0)
        keep_event(), keep_waitable_timer();
    else
        trust_malloc(), trust_heap(), test_stream(), trust_thread();
}
