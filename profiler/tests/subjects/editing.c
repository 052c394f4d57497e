/* A profiler that edits a module's metadata and bodies as a test says.
 *
 * Each line of EDITS is `PLACE RECEIVER SLOT ARGUMENT...`, and is carried out the first time that
 * the process reaches PLACE: `load:FILE`, `jit:METHOD`, `again:METHOD` (its second compilation),
 * `jitted:METHOD`, `rejit:METHOD` or `rejit-again:METHOD`. pytest/tests/il/editing.py writes the
 * lines. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "minimal/subject.h"

enum {
    MOST_LINES = 1024,
    MOST_ARGUMENTS = 12,
    LARGEST_VALUE = 4096,
    LONGEST_NAME = 1024,
};

#define SIX_WORDS uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t
#define SIX_OF(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5]
typedef HRESULT any_method(void *self, SIX_WORDS, SIX_WORDS);

typedef struct place {
    ModuleID module;
    mdMethodDef method;
    void *control;
    HRESULT answer;
} place;

static ICorProfilerInfo12 *info;
static char *lines[MOST_LINES];
static atomic_bool done[MOST_LINES];
static uint32_t results[MOST_LINES];

/* Pairs of hex digits, with `TN;` for the token of line N, and `CN;` for it as a signature has it.
 */
static size_t read_bytes(const char *text, uint8_t *bytes)
{
    size_t size = 0;
    for (char *end; *text; text = end) {
        if (*text != 'T' && *text != 'C') {
            bytes[size++] = (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
            end = (char *)text + 2;
            continue;
        }
        uint32_t token = results[strtoul(text + 1, &end, 10)];
        end++;
        if (*text == 'C') {
            uint32_t table = token >> 24, row = token & 0xffffff;
            token = __builtin_bswap32(0xc0000000 | row << 2 |
                                      (table == 2   ? 0
                                       : table == 1 ? 1
                                                    : 2));
        }
        memcpy(bytes + size, &token, sizeof token);
        size += sizeof token;
    }
    return size;
}

static uint8_t *in_module(ModuleID module, const uint8_t *bytes, size_t size)
{
    IMethodMalloc *allocator;
    if (FAILED(CC_CALL(info, GetILFunctionBodyAllocator, module, &allocator)))
        abort();
    uint8_t *block = CC_CALL(allocator, Alloc, (uint32_t)size);
    CC_RELEASE(allocator);
    return memcpy(block, bytes, size);
}

static uintptr_t value_of(const char *word, unsigned line, place *at, uint8_t *room)
{
    switch (*word) {
    case '$':
        return results[strtoul(word + 1, NULL, 10)];
    case '&':
        return (uintptr_t)&results[strtoul(word + 1, NULL, 10)];
    case '#':
        read_bytes(word + 1, room);
        return (uintptr_t)room;
    case '@':
        return (uintptr_t)in_module(at->module, room, read_bytes(word + 1, room));
    case 'o':
        return (uintptr_t)&results[line];
    case 'M':
        return word[1] ? (uintptr_t)&at->module : at->module;
    case 'm':
        return word[1] ? (uintptr_t)&at->method : at->method;
    default:
        return strtoull(word, NULL, 0);
    }
}

/* With a reference for the caller. */
static IUnknown *receiver_of(const char *name, const place *at)
{
    if (strcmp(name, "info") == 0 || strcmp(name, "control") == 0)
        return subject_query(*name == 'i' ? (void *)info : at->control, &IID_IUnknown);
    void *found = NULL;
    CC_CALL(info, GetModuleMetaData, at->module, CC_OPEN_FOR_WRITE,
            strcmp(name, "import") == 0 ? &IID_IMetaDataImport2
            : strcmp(name, "emit") == 0 ? &IID_IMetaDataEmit2
                                        : &IID_IMetaDataAssemblyEmit,
            &found);
    return found;
}

static void carry_out(unsigned line, char *words, place *at)
{
    const char *name = strsep(&words, " ");
    size_t slot = strtoul(strsep(&words, " "), NULL, 0);
    if (strcmp(name, "answer") == 0) {
        at->answer = (HRESULT)slot;
        return;
    }
    uint8_t(*rooms)[LARGEST_VALUE] = calloc(MOST_ARGUMENTS, LARGEST_VALUE);
    uintptr_t arguments[MOST_ARGUMENTS] = {0};
    for (size_t i = 0; rooms && i < MOST_ARGUMENTS && words; i++)
        arguments[i] = value_of(strsep(&words, " "), line, at, rooms[i]);
    IUnknown *receiver = receiver_of(name, at);
    any_method *method = ((any_method *const *)(const void *)receiver->vtbl)[slot];
    HRESULT result = method(receiver, SIX_OF(arguments), SIX_OF(arguments + 6));
    printf("answer %u %#x %#x\n", line, (unsigned)result, results[line]);
    (void)fflush(stdout);
    CC_RELEASE(receiver);
    free(rooms);
}

static void reach(const char *event, const WCHAR *name, place *at)
{
    char now[LONGEST_NAME + 16];
    size_t start = (size_t)snprintf(now, sizeof now, "%s:", event), length = start;
    for (; *name; name++) {
        now[length] = (char)*name;
        length = *name == '/' ? start : length + 1;
    }
    now[length++] = ' ';
    for (unsigned line = 0; lines[line]; line++) {
        if (strncmp(lines[line], now, length) == 0 && !atomic_exchange(&done[line], true)) {
            char *words = strdup(lines[line] + length);
            carry_out(line, words, at);
            free(words);
        }
    }
}

static HRESULT reach_method(const char *event, place at)
{
    static _Atomic mdMethodDef seen[MOST_LINES];
    static atomic_uint seen_count;
    static atomic_bool has_rejitted;
    WCHAR name[LONGEST_NAME] = {0};
    void *opened;
    if (FAILED(CC_CALL(info, GetModuleMetaData, at.module, 0, &IID_IMetaDataImport2, &opened)))
        return S_OK;
    CC_CALL((IMetaDataImport2 *)opened, GetMethodProps, at.method, NULL, name, LONGEST_NAME,
            &(uint32_t){0}, NULL, NULL, NULL, NULL, NULL);
    CC_RELEASE((IMetaDataImport2 *)opened);
    /* The app's methods that a test may name are those that start with this. */
    if (memcmp(name, u"Edited", 6 * sizeof *name) != 0)
        return S_OK;
    for (unsigned i = 0; strcmp(event, "jit") == 0 && i < seen_count; i++)
        event = seen[i] == at.method ? "again" : event;
    if (strcmp(event, "jit") == 0)
        seen[seen_count++] = at.method;
    if (strcmp(event, "rejit") == 0 && atomic_exchange(&has_rejitted, true))
        reach("rejit-again", name + 6, &at);
    reach(event, name + 6, &at);
    return at.answer;
}

static HRESULT reach_function(const char *event, FunctionID function)
{
    place at = {0};
    return SUCCEEDED(CC_CALL(info, GetFunctionInfo, function, NULL, &at.module, &at.method))
               ? reach_method(event, at)
               : S_OK;
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    WCHAR name[LONGEST_NAME] = {0};
    if (SUCCEEDED(status) && SUCCEEDED(CC_CALL(info, GetModuleInfo, module, NULL, LONGEST_NAME,
                                               &(uint32_t){0}, name, NULL)))
        reach("load", name, &(place){.module = module});
    return S_OK;
}

static HRESULT compiling(ICorProfilerCallback11 *self, FunctionID function, BOOL safe_to_block)
{
    (void)self, (void)safe_to_block;
    return reach_function("jit", function);
}

static HRESULT compiled(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                        BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    return reach_function("jitted", function);
}

static HRESULT recompiling(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                           ICorProfilerFunctionControl *control)
{
    (void)self;
    return reach_method("rejit", (place){module, method, control, S_OK});
}

/* It asks for no more events than the edits need, so the layer must get the others for itself. */
static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    const char *edits = getenv("EDITS");
    info = subject_query(runtime, &IID_ICorProfilerInfo12);
    if (!info || !edits)
        return E_FAIL;
    uint32_t mask = COR_PRF_MONITOR_MODULE_LOADS;
    char *rest = strdup(edits);
    for (unsigned line = 0; rest && line + 1 < MOST_LINES; line++) {
        lines[line] = strsep(&rest, "\n");
        if (strncmp(lines[line], "load:", 5) != 0)
            mask |= COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_ENABLE_REJIT;
    }
    return CC_CALL(info, SetEventMask, mask);
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    CC_RELEASE(info);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.Shutdown = shut_down;
    subject->callbacks.ModuleLoadFinished = module_loaded;
    subject->callbacks.JITCompilationStarted = compiling;
    subject->callbacks.JITCompilationFinished = compiled;
    subject->callbacks.GetReJITParameters = recompiling;
}
