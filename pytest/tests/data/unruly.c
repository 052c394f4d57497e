/* A subject for the harness's tests. At the app's first exception it commits each of the misdeeds
 * that the variable UNRULY lists. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "minimal/subject.h"

#define TEN(statement)                                                                             \
    statement, statement, statement, statement, statement, statement, statement, statement,        \
        statement, statement

/* Named as in C++, to be demangled. */
void pass_null(void) __asm__("_ZN6vendor9pass_nullEv");
void defined_nowhere(void);

static ICorProfilerInfo2 *info;
static ObjectID thrown;

static bool told_to(const char *misdeed)
{
    const char *list = getenv("UNRULY");
    return list && strstr(list, misdeed);
}

void pass_null(void)
{
    CC_CALL(info, GetObjectGeneration, thrown, NULL); /* the null output */
}

static void pass_no_id(void)
{
    uint32_t os_thread;
    CC_CALL(info, GetThreadInfo, 0, &os_thread);
}

static void pass_no_id_from_300_sites(void)
{
    uint32_t os_thread;
    for (int i = 0; i < 100; i++) {
        TEN((TEN(CC_CALL(info, GetThreadInfo, 0, &os_thread))));
        TEN((TEN(CC_CALL(info, GetThreadInfo, 0, &os_thread))));
        TEN((TEN(CC_CALL(info, GetThreadInfo, 0, &os_thread))));
    }
}

/* Counts the runs in the file UNRULY_FILE. */
static bool is_even_run(void)
{
    int file = open(getenv("UNRULY_FILE"), O_WRONLY | O_CREAT | O_APPEND, 0600);
    return write(file, "x", 1) == 1 && lseek(file, 0, SEEK_CUR) % 2 == 0;
}

static void write_megabytes(long count)
{
    static char line[1 << 20];
    memset(line, 'x', sizeof line);
    while (count-- > 0 && write(STDOUT_FILENO, line, sizeof line) > 0) {
    }
    dprintf(STDERR_FILENO, "\nlast words \x1b[31m\xff</failure>\n");
}

/* It keeps the app's pipes open, and writes to them for a quarter of an hour. */
static void start_daemon(void)
{
    pid_t daemon = fork();
    if (daemon == 0) {
        setsid();
        for (int i = 0; i < 900 && write(STDOUT_FILENO, ".", 1) > 0; i++)
            sleep(1);
        _exit(0);
    }
    dprintf(open(getenv("UNRULY_FILE"), O_WRONLY | O_CREAT, 0600), "%d", daemon);
}

static void *call_the_runtime(void *unused)
{
    uint32_t mask;
    CC_CALL(info, GetEventMask, &mask);
    return unused;
}

/* A new thread needs room in the layer's trace, and gets none. */
static void fill_disk(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
    pthread_t thread;
    pthread_create(&thread, NULL, call_the_runtime, NULL);
    pthread_join(thread, NULL);
}

static bool is_injected(void)
{
    const char *plan = getenv("CORCHECK_INJECT");
    return plan && strcmp(plan, "survey") != 0;
}

static bool is_under_layer(void)
{
    Dl_info owner;
    return dladdr(info->vtbl, &owner) && !strstr(owner.dli_fname, "libcoreclr");
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    thrown = exception;
    if (told_to("every-other-run") && !is_even_run())
        return S_OK;
    if (told_to("under-layer") && !is_under_layer())
        return S_OK;
    if (told_to("null-output"))
        pass_null();
    if (told_to("no-id"))
        pass_no_id();
    if (told_to("many-findings"))
        pass_no_id_from_300_sites();
    if (told_to("flood"))
        write_megabytes(2048);
    if (told_to("full-disk") && is_injected())
        fill_disk();
    if (told_to("daemon"))
        start_daemon();
    if (told_to("undefined-later"))
        defined_nowhere();
    if (told_to("crash"))
        abort();
    while (told_to("hang"))
        pause();
    return S_OK;
}

static bool command_line_has(const char *word)
{
    static char line[8192];
    ssize_t size = read(open("/proc/self/cmdline", O_RDONLY), line, sizeof line);
    return size > 0 && memmem(line, (size_t)size, word, strlen(word));
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    const char *unwanted = getenv("UNRULY_DECLINES");
    if (unwanted && command_line_has(unwanted))
        return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
    if (told_to("undefined-at-start"))
        defined_nowhere();
    info = subject_query(runtime, &IID_ICorProfilerInfo2);
    if (told_to("null-at-start"))
        CC_CALL(info, GetObjectGeneration, (ObjectID)&info, NULL);
    return CC_CALL(info, SetEventMask, told_to("idle") ? 0 : COR_PRF_MONITOR_EXCEPTIONS);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ExceptionThrown = exception_thrown;
}
