/* Prints the size of each kind of thread that runs a profiler's code. With STACK=KIND,KB it also
 * formats a line on that kind of thread, in a buffer of that size, and calls the API meanwhile. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "minimal/subject.h"

static ICorProfilerInfo13 *info;

__attribute__((noinline)) static void format_line(size_t room)
{
    char line[room];
    void *modules;
    snprintf(line, room, "%d", CC_CALL(info, EnumModules, (void *)&modules));
    free(strdup(line));
}

static void *visit(void *kind)
{
    pthread_attr_t attributes;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &size);
    dprintf(1, "stack %s %zu\n", (char *)kind, size >> 10);
    const char *wish = getenv("STACK");
    if (wish && strncmp(wish, kind, strlen(kind)) == 0)
        format_line((size_t)atoi(strchr(wish, ',') + 1) << 10);
    return NULL;
}

static HRESULT on_name(ICorProfilerCallback11 *self, ThreadID thread, uint32_t size,
                       const WCHAR *name)
{
    ThreadID current;
    pthread_t own;
    CC_CALL(info, GetCurrentThreadID, &current);
    if (thread == current && size == strlen("native") && name[0] == 'n')
        visit("native");
    if (size == strlen("red") && pthread_create(&own, NULL, visit, "own") == 0)
        pthread_join(own, NULL);
    return S_OK;
}

static HRESULT on_exception(ICorProfilerCallback11 *self, ObjectID thrown)
{
    visit("managed");
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    info = subject_query(runtime, &IID_ICorProfilerInfo13);
    return CC_CALL(info, SetEventMask, COR_PRF_MONITOR_THREADS | COR_PRF_MONITOR_EXCEPTIONS);
}

static HRESULT attach(ICorProfilerCallback11 *self, IUnknown *runtime, const uint8_t *data,
                      uint32_t size)
{
    HRESULT result = initialize(self, runtime);
    visit("attaching");
    return result;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    subject->callbacks.Initialize = initialize;
    subject->callbacks.InitializeForAttach = attach;
    subject->callbacks.ThreadNameChanged = on_name;
    subject->callbacks.ExceptionThrown = on_exception;
}
