/* A profiler that is written to attach, as a third party's would be. Its thread detaches it when
 * the file that the attach's data names is there, or at once if the data is "now". visitor_leave
 * asks too. VISITOR=listener makes it notification-only, and VISITOR=old takes
 * ICorProfilerCallback3 away. `lister` reads an old list of functions, `crash` dies as it detaches,
 * and `once` ignores every request but the process's first. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "minimal/subject.h"
#include "os/thread.h"

CC_EXPORT void visitor_leave(void);

static ICorProfilerInfo4 *info;
static char signal_file[4096];
static pthread_t watcher;
static bool has_watcher;
static atomic_bool leaving;

static bool is(const char *variant)
{
    const char *chosen = getenv("VISITOR");
    return chosen && strcmp(chosen, variant) == 0;
}

void visitor_leave(void)
{
    leaving = true;
}

static void *watch(void *unused)
{
    while (!leaving && strcmp(signal_file, "now") != 0 && access(signal_file, F_OK) != 0)
        usleep(2000);
    unlink(signal_file);
    if (!is("once") || mkdir("detached", 0700) == 0)
        CC_CALL(info, RequestProfilerDetach, 300);
    return unused;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    /* Statics that outlive a detach mean that the library was never unloaded. */
    if (info)
        return E_FAIL;
    info = subject_query(runtime, &IID_ICorProfilerInfo4);
    uint32_t mask = COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_MONITOR_JIT_COMPILATION;
    return info ? CC_CALL(info, SetEventMask, mask) : E_NOINTERFACE;
}

static HRESULT attach(ICorProfilerCallback11 *self, IUnknown *runtime, const uint8_t *data,
                      uint32_t size)
{
    if (size >= sizeof signal_file)
        return E_INVALIDARG;
    if (size > 0)
        memcpy(signal_file, data, size);
    return initialize(self, runtime);
}

/* Legal, since it uses none of the IDs, though their modules may have gone meanwhile. */
static void read_old_list(void)
{
    ICorProfilerFunctionEnum *functions = NULL;
    ICorProfilerThreadEnum *threads = NULL;
    if (FAILED(CC_CALL(info, EnumJITedFunctions, &functions)))
        return;
    usleep(150000);
    if (SUCCEEDED(CC_CALL(info, EnumThreads, &threads)))
        CC_RELEASE(threads);
    COR_PRF_FUNCTION each;
    uint32_t count;
    while (CC_CALL(functions, Next, 1, &each, &count) == S_OK)
        continue;
    CC_RELEASE(functions);
}

static HRESULT catch_up(ICorProfilerCallback11 *self)
{
    (void)self;
    ICorProfilerModuleEnum *modules = NULL;
    ModuleID first;
    AssemblyID assembly;
    uint32_t count;
    if (SUCCEEDED(CC_CALL(info, EnumModules, &modules))) {
        if (CC_CALL(modules, Next, 1, &first, &count) == S_OK)
            CC_CALL(info, GetModuleInfo, first, NULL, 0, NULL, NULL, &assembly);
        CC_RELEASE(modules);
    }
    if (is("lister"))
        read_old_list();
    char ready[sizeof signal_file + sizeof ".ready"];
    (void)snprintf(ready, sizeof ready, "%s.ready", signal_file);
    if (signal_file[0] == '/' || signal_file[1] == ':') /* a whole path, on either system */
        mkdir(ready, 0700); /* a file could not be removed on Windows until it was closed */
    has_watcher = pthread_create(&watcher, NULL, watch, NULL) == 0;
    return S_OK;
}

/* No callback of its own tells it of the module or the class. */
static HRESULT describe(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self;
    ClassID class = 0;
    ModuleID module;
    mdToken token;
    if (CC_CALL(info, GetFunctionInfo, function, &class, &module, &token) == S_OK && class != 0)
        CC_CALL(info, GetClassIDInfo, class, &module, &token);
    return S_OK;
}

static HRESULT join_watcher(ICorProfilerCallback11 *self)
{
    (void)self;
    if (is("crash"))
        abort();
    if (has_watcher)
        pthread_join(watcher, NULL);
    return S_OK;
}

static HRESULT choose_role(ICorProfilerCallback11 *self, BOOL *notification_only)
{
    (void)self;
    *notification_only = is("listener");
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->version = is("old") ? 2 : subject->version;
    subject->callbacks.LoadAsNotificationOnly = choose_role;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.InitializeForAttach = attach;
    subject->callbacks.ProfilerAttachComplete = catch_up;
    subject->callbacks.ExceptionSearchFunctionEnter = describe;
    subject->callbacks.ProfilerDetachSucceeded = join_watcher;
}
