/* Gives each method of the corpus its own code under a new header, which is right for every shape.
 *
 * REWRITING_WHEN is `load`, `jit`, `rejit`, `too-late` (once it is compiled), or `refused` (a ReJIT
 * whose callback fails). Initialize lasts REWRITING_START_MS, and adds a line to the file
 * REWRITING_STARTS.
 *
 * REWRITING_HARM is done to each module whose path holds REWRITING_VICTIM. Both may be lists with
 * commas, whose items go together; the last harm is for all further victims. A harm is `wrong`,
 * `invalid`, `loop` (a body that never ends), `crash`, `misuse` (of the API), `skip`, `unchanged`,
 * `spare-token`, `crash-in-company`, `wrong-in-company` or `crash-at-request` (of a ReJIT). */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "minimal/subject.h"
#include "os/thread.h"

enum {
    LONGEST_NAME = 1024,
    LONGEST_ITEM = 64,
    MOST_MODULES = 256,
    FIRST_METHOD = 0x06000001,
};

static ICorProfilerInfo12 *info;
static ModuleID corpus[MOST_MODULES];
static atomic_uint loaded;
static char harm_for[MOST_MODULES][LONGEST_ITEM];

static bool setting_is(const char *name, const char *value)
{
    const char *set = getenv(name);
    return set && strcmp(set, value) == 0;
}

static bool when(const char *moment)
{
    return setting_is("REWRITING_WHEN", moment);
}

static bool harms(ModuleID module, const char *harm)
{
    for (unsigned i = 0; i < loaded; i++) {
        if (corpus[i] == module)
            return strcmp(harm_for[i], harm) == 0;
    }
    return false;
}

/* Copies the list's first item, and moves past it. */
static bool take_item(const char **list, char item[LONGEST_ITEM])
{
    if (!*list || !**list)
        return false;
    size_t length = strcspn(*list, ",");
    (void)snprintf(item, LONGEST_ITEM, "%.*s", (int)length, *list);
    *list += length + ((*list)[length] == ',');
    return true;
}

static bool contains(const WCHAR *name, const char *part)
{
    char narrow[LONGEST_NAME] = {0};
    for (size_t i = 0; i + 1 < sizeof narrow && name[i]; i++)
        narrow[i] = (char)name[i];
    return part && strstr(narrow, part);
}

static void choose_harm(const WCHAR *name, char chosen[LONGEST_ITEM])
{
    const char *victims = getenv("REWRITING_VICTIM"), *kinds = getenv("REWRITING_HARM");
    char victim[LONGEST_ITEM], harm[LONGEST_ITEM] = "";
    while (take_item(&victims, victim)) {
        take_item(&kinds, harm);
        if (contains(name, victim))
            memcpy(chosen, harm, LONGEST_ITEM);
    }
}

static bool is_in_corpus(ModuleID module)
{
    for (unsigned i = 0; i < loaded; i++) {
        if (corpus[i] == module)
            return true;
    }
    return false;
}

/* A fat header, with another maxstack. The body lasts until the thread's next call. */
static void change_header(const uint8_t **body, uint32_t *size)
{
    static _Thread_local uint8_t *made;
    bool is_tiny = (**body & 3) == 2;
    const uint32_t fat[] = {0x00083003, *size - 1, 0};
    uint8_t *next = realloc(made, *size + sizeof fat);
    if (!next)
        return;
    made = next;
    memcpy(made, fat, sizeof fat);
    memcpy(made + (is_tiny ? sizeof fat : 0), *body + is_tiny, *size - is_tiny);
    uint16_t maxstack;
    memcpy(&maxstack, made + 2, sizeof maxstack);
    maxstack = (uint16_t)(maxstack == UINT16_MAX ? maxstack - 1 : maxstack + 1);
    memcpy(made + 2, &maxstack, sizeof maxstack);
    *body = made;
    *size += is_tiny ? (uint32_t)sizeof fat - 1 : 0;
}

/* The first type reference, with a byref as its type argument. No body uses it. */
static void define_spare_token(ModuleID module)
{
    static const uint8_t type[] = {0x15, 0x12, 0x05, 1, 0x10, 0x08};
    void *opened;
    if (FAILED(CC_CALL(info, GetModuleMetaData, module, 1, &IID_IMetaDataEmit, &opened)))
        return;
    CC_CALL((IMetaDataEmit *)opened, GetTokenFromTypeSpec, type, sizeof type, &(mdToken){0});
    CC_RELEASE((IMetaDataEmit *)opened);
}

/* Its first method is the shape, in the modules that the tests pick as victims. */
static bool new_body(ModuleID module, mdMethodDef method, const uint8_t **body, uint32_t *size)
{
    static const uint8_t returns_zero[] = {2 << 2 | 2, 0x16, 0x2a};
    static const uint8_t pops_nothing[] = {3 << 2 | 2, 0x26, 0x16, 0x2a};
    static const uint8_t loops[] = {6 << 2 | 2, 0x17, 0x2d, 0xfd, 0x00, 0x16, 0x2a};
    if (harms(module, "crash") || (harms(module, "crash-in-company") && loaded > 1))
        (void)raise(SIGKILL);
    if (harms(module, "skip") ||
        FAILED(CC_CALL(info, GetILFunctionBody, module, method, body, size)))
        return false;
    if (harms(module, "spare-token"))
        define_spare_token(module);
    if (!harms(module, "unchanged"))
        change_header(body, size);
    if (harms(module, "misuse"))
        CC_CALL(info, GetFunctionInfo, (FunctionID)module, NULL, NULL, NULL);
    if (method == FIRST_METHOD && harms(module, "loop"))
        *body = loops, *size = sizeof loops;
    if (method == FIRST_METHOD &&
        (harms(module, "wrong") || (harms(module, "wrong-in-company") && loaded > 1)))
        *body = returns_zero, *size = sizeof returns_zero;
    if (method == FIRST_METHOD && harms(module, "invalid"))
        *body = pops_nothing, *size = sizeof pops_nothing;
    return true;
}

static void replace(ModuleID module, mdMethodDef method)
{
    const uint8_t *body;
    uint32_t size;
    IMethodMalloc *allocator;
    if (!new_body(module, method, &body, &size) ||
        FAILED(CC_CALL(info, GetILFunctionBodyAllocator, module, &allocator)))
        return;
    void *copy = CC_CALL(allocator, Alloc, size);
    CC_RELEASE(allocator);
    if (copy)
        CC_CALL(info, SetILFunctionBody, module, method, memcpy(copy, body, size));
}

static void request_rejit(ModuleID module, mdMethodDef method)
{
    const uint8_t *body;
    uint32_t size;
    if (harms(module, "crash-at-request"))
        (void)raise(SIGKILL);
    if (SUCCEEDED(CC_CALL(info, GetILFunctionBody, module, method, &body, &size)))
        CC_CALL(info, RequestReJIT, 1, &module, &method);
}

static void each_method(ModuleID module, void (*act)(ModuleID, mdMethodDef))
{
    void *opened;
    if (FAILED(CC_CALL(info, GetModuleMetaData, module, 0, &IID_IMetaDataImport, &opened)))
        return;
    IMetaDataImport2 *metadata = opened;
    for (mdMethodDef method = FIRST_METHOD; CC_CALL(metadata, IsValidToken, method); method++)
        act(module, method);
    CC_RELEASE(metadata);
}

static pthread_t requester;
static atomic_bool has_requester, stopping;

static void *request_late(void *unused)
{
    for (unsigned done = 0; !stopping; usleep(5000)) {
        while (done < loaded)
            each_method(corpus[done++], request_rejit);
    }
    return unused;
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    WCHAR name[LONGEST_NAME] = {0};
    uint32_t length;
    if (FAILED(status) || loaded == MOST_MODULES ||
        FAILED(CC_CALL(info, GetModuleInfo, module, NULL, LONGEST_NAME, &length, name, NULL)) ||
        !contains(name, "/Corpus."))
        return S_OK;
    choose_harm(name, harm_for[loaded]);
    corpus[loaded] = module;
    loaded++;
    if (when("load"))
        each_method(module, replace);
    if ((when("rejit") || when("refused")) && !has_requester)
        has_requester = pthread_create(&requester, NULL, request_late, NULL) == 0;
    return S_OK;
}

static void replace_function(FunctionID function)
{
    ModuleID module;
    mdToken method;
    if (SUCCEEDED(CC_CALL(info, GetFunctionInfo, function, NULL, &module, &method)) &&
        is_in_corpus(module))
        replace(module, method);
}

static HRESULT compilation_started(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    if (when("jit"))
        replace_function(function);
    return S_OK;
}

static HRESULT compiled(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                        BOOL safe)
{
    (void)self, (void)status, (void)safe;
    if (when("too-late"))
        replace_function(function);
    return S_OK;
}

static HRESULT get_parameters(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                              ICorProfilerFunctionControl *control)
{
    (void)self;
    const uint8_t *body;
    uint32_t size;
    if (new_body(module, method, &body, &size))
        CC_CALL(control, SetILFunctionBody, size, body);
    return when("refused") ? E_FAIL : S_OK;
}

/* Those that need no JIT events ask for none, so the layer must get them for itself. */
static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    const char *start = getenv("REWRITING_START_MS");
    usleep(start ? 1000 * (unsigned)strtoul(start, NULL, 10) : 0);
    FILE *starts = getenv("REWRITING_STARTS") ? fopen(getenv("REWRITING_STARTS"), "ae") : NULL;
    if (starts) {
        (void)fputs("started\n", starts);
        (void)fclose(starts);
    }
    info = subject_query(runtime, &IID_ICorProfilerInfo12);
    uint32_t mask = COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_DISABLE_INLINING;
    if (when("jit") || when("too-late"))
        mask |= COR_PRF_MONITOR_JIT_COMPILATION;
    if (when("rejit") || when("refused"))
        mask |= COR_PRF_ENABLE_REJIT;
    return info ? CC_CALL(info, SetEventMask, mask) : E_FAIL;
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    stopping = true;
    if (has_requester)
        pthread_join(requester, NULL);
    CC_RELEASE(info);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.Shutdown = shut_down;
    subject->callbacks.ModuleLoadFinished = module_loaded;
    subject->callbacks.JITCompilationStarted = compilation_started;
    subject->callbacks.JITCompilationFinished = compiled;
    subject->callbacks.GetReJITParameters = get_parameters;
}
