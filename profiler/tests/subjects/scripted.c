/* A profiler that makes whatever calls a test lists, and prints the runtime's answers.
 *
 * Each line of SCRIPT is `PLACE TIME RECEIVER SLOT ARGUMENT...`. The call is made when the process
 * reaches PLACE for the TIME-th time. An argument is a number, or one of the names in value_of. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "minimal/subject.h"

enum {
    MOST_ARGUMENTS = 16,
    LONGEST_LINE = 512,
    OUTPUT_WORDS = 512,
};

#define EIGHT_WORDS                                                                                \
    uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t
#define EIGHT_OF(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7]
typedef HRESULT any_method(void *self, EIGHT_WORDS, EIGHT_WORDS);

/* What the callbacks have last told this thread. */
typedef struct known {
    AssemblyID assembly;
    ModuleID module;
    ClassID class;
    FunctionID function;
    mdMethodDef method;
    ThreadID thread;
    ObjectID object;
    HookInfo hook;
    void *control;
    void *emit; /* good only if the script has added a reference */
} known;

static ICorProfilerInfo13 *info;
static _Thread_local known latest;

static void reach(const char *place, atomic_uint *times);
#define REACH(place)                                                                               \
    do {                                                                                           \
        static atomic_uint times;                                                                  \
        reach(place, &times);                                                                      \
    } while (0)

static void on_hook(uintptr_t function, HookInfo hook)
{
    latest.function = function;
    latest.hook = hook;
    REACH("hook");
}

static int go_on(void)
{
    return S_OK;
}

static int stop(void)
{
    return S_FALSE;
}

static uintptr_t value_of(const char *word, uint64_t *output)
{
    static const uint8_t body[] = {0x06, 0x2a}; /* a tiny header, and `ret` */
    const struct {
        const char *name;
        uintptr_t value;
    } all[] = {
        {"assembly", latest.assembly},
        {"module", latest.module},
        {"class", latest.class},
        {"function", latest.function},
        {"method", latest.method},
        {"thread", latest.thread},
        {"object", latest.object},
        {"hook_info", latest.hook},
        {"&module", (uintptr_t)&latest.module},
        {"&method", (uintptr_t)&latest.method},
        {"out", (uintptr_t)output},
        {"text", (uintptr_t)u"Scripted"},
        {"body", (uintptr_t)body},
        {"import", (uintptr_t)&IID_IMetaDataImport},
        {"hook", (uintptr_t)on_hook},
        {"go_on", (uintptr_t)go_on},
        {"stop", (uintptr_t)stop},
    };
    for (size_t i = 0; i < CC_LENGTH(all); i++) {
        if (strcmp(word, all[i].name) == 0)
            return all[i].value;
    }
    if (word[0] != '&')
        return strtoull(word, NULL, 0);
    *output = strtoull(word + 1, NULL, 0);
    return (uintptr_t)output;
}

/* With a reference for the caller. */
static IUnknown *receiver_of(const char *interface)
{
    void *found = NULL;
    if (strcmp(interface, "IMetaDataImport2") == 0) {
        CC_CALL(info, GetModuleMetaData, latest.module, 0, &IID_IMetaDataImport2, &found);
    } else if (strcmp(interface, "IMetaDataEmit2") == 0) {
        if (CC_CALL(info, GetModuleMetaData, latest.module, 1, &IID_IMetaDataEmit2, &found) ==
            CORPROF_E_PROFILER_DETACHING)
            found = subject_query(latest.emit, &IID_IMetaDataEmit2);
        latest.emit = found;
    } else if (strcmp(interface, "IMethodMalloc") == 0) {
        CC_CALL(info, GetILFunctionBodyAllocator, latest.module, (IMethodMalloc **)&found);
    } else if (strcmp(interface, "ICorProfilerModuleEnum") == 0) {
        CC_CALL(info, EnumModules, (ICorProfilerModuleEnum **)&found);
    } else {
        bool is_control = strcmp(interface, "ICorProfilerFunctionControl") == 0;
        found = subject_query(is_control ? latest.control : info, &IID_IUnknown);
    }
    return found;
}

static void call(unsigned line, char *words)
{
    uint64_t outputs[MOST_ARGUMENTS][OUTPUT_WORDS] = {0};
    uintptr_t arguments[MOST_ARGUMENTS] = {0};
    const char *interface = strsep(&words, " ");
    size_t slot = strtoul(strsep(&words, " "), NULL, 0);
    for (size_t i = 0; i < MOST_ARGUMENTS && words; i++)
        arguments[i] = value_of(strsep(&words, " "), outputs[i]);
    bool is_info = strcmp(interface, "ICorProfilerInfo15") == 0;
    IUnknown *receiver = is_info ? (IUnknown *)info : receiver_of(interface);
    if (!receiver)
        return;
    any_method *method = ((any_method *const *)(const void *)receiver->vtbl)[slot];
    HRESULT result = method(receiver, EIGHT_OF(arguments), EIGHT_OF(arguments + 8));
    printf("answer %u %#x\n", line, (unsigned)result);
    (void)fflush(stdout);
    if (!is_info)
        CC_RELEASE(receiver);
}

static void reach(const char *place, atomic_uint *times)
{
    char now[LONGEST_LINE], words[LONGEST_LINE];
    size_t length = (size_t)snprintf(now, sizeof now, "%s %u ", place, ++*times);
    const char *rest = getenv("SCRIPT");
    for (unsigned line = 0; rest && *rest; line++) {
        size_t end = strcspn(rest, "\n");
        if (strncmp(rest, now, length) == 0) {
            (void)snprintf(words, sizeof words, "%.*s", (int)(end - length), rest + length);
            call(line, words);
        }
        rest += end + (rest[end] != 0);
    }
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo13);
    REACH("Initialize");
    return S_OK;
}

static HRESULT listen_only(ICorProfilerCallback11 *self, BOOL *notification_only)
{
    (void)self;
    *notification_only = getenv("SCRIPT_LISTENS") != NULL;
    return S_OK;
}

static HRESULT assembly_loading(ICorProfilerCallback11 *self, AssemblyID assembly)
{
    (void)self;
    latest.assembly = assembly;
    REACH("AssemblyLoadStarted");
    return S_OK;
}

static HRESULT module_loading(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    latest.module = module;
    REACH("ModuleLoadStarted");
    return S_OK;
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)status;
    latest.module = module;
    REACH("ModuleLoadFinished");
    return S_OK;
}

static HRESULT class_loading(ICorProfilerCallback11 *self, ClassID class)
{
    (void)self;
    latest.class = class;
    REACH("ClassLoadStarted");
    return S_OK;
}

static HRESULT compiling(ICorProfilerCallback11 *self, FunctionID function, BOOL safe_to_block)
{
    (void)self, (void)safe_to_block;
    latest.function = function;
    CC_CALL(info, GetFunctionInfo2, function, 0, &latest.class, &latest.module, &latest.method, 0,
            NULL, NULL);
    CC_CALL(info, GetCurrentThreadID, &latest.thread);
    REACH("JITCompilationStarted");
    return S_OK;
}

static HRESULT recompiling(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                           ICorProfilerFunctionControl *control)
{
    (void)self, (void)module, (void)method;
    latest.control = control;
    REACH("GetReJITParameters");
    return S_OK;
}

static HRESULT thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    latest.object = exception;
    CC_CALL(info, GetCurrentThreadID, &latest.thread);
    REACH("ExceptionThrown");
    return S_OK;
}

static void *work(void *inherited)
{
    latest = *(const known *)inherited;
    REACH("own-thread");
    return NULL;
}

/* The app's thread waits in preemptive mode here, so the worker can suspend the runtime. */
static HRESULT catcher_found(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    REACH("ExceptionSearchCatcherFound");
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, &latest) == 0)
        pthread_join(worker, NULL);
    return S_OK;
}

static HRESULT collected(ICorProfilerCallback11 *self)
{
    (void)self;
    REACH("GarbageCollectionFinished");
    return S_OK;
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    REACH("Shutdown");
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    const char *version = getenv("SCRIPT_VERSION");
    subject->version = version ? (unsigned)strtoul(version, NULL, 0) : subject->version;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.Shutdown = shut_down;
    subject->callbacks.LoadAsNotificationOnly = listen_only;
    subject->callbacks.AssemblyLoadStarted = assembly_loading;
    subject->callbacks.ModuleLoadStarted = module_loading;
    subject->callbacks.ModuleLoadFinished = module_loaded;
    subject->callbacks.ClassLoadStarted = class_loading;
    subject->callbacks.JITCompilationStarted = compiling;
    subject->callbacks.GetReJITParameters = recompiling;
    subject->callbacks.ExceptionThrown = thrown;
    subject->callbacks.ExceptionSearchCatcherFound = catcher_found;
    subject->callbacks.GarbageCollectionFinished = collected;
}
