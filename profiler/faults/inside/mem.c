/* Profilers that misuse their heap. With the C library's malloc, most of these go unnoticed. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "faults/fault.h"
#include "faults/inside/mem_static.h"
#include "log/modules.h"

// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-security.insecureAPI.strcpy): the faults

/* Keeps the compiler from seeing the mistakes, and from optimising them away. */
static char *hidden(char *pointer)
{
    char *volatile copy = pointer;
    return copy;
}

static char *new_text(const char *text)
{
    return hidden(strdup(text));
}

static HRESULT forget_terminator(void)
{
    cc_fault_fires();
    char *name = new_text("System.String");
    char *copy = name ? hidden(malloc(strlen(name) + cc_near_miss)) : NULL;
    if (copy)
        hidden(strcpy(copy, hidden(name)));
    free(copy);
    free(name);
    return S_OK;
}

static HRESULT give_size_in_bytes(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    enum {
        ROOM = 16
    };
    IMetaDataImport2 *metadata =
        SUCCEEDED(status) && cc_fault_strikes() ? cc_module_metadata(module) : NULL;
    WCHAR *name = malloc(ROOM * sizeof *name);
    uint32_t length, said = cc_near_miss ? ROOM : ROOM * sizeof *name;
    if (metadata && name)
        CC_CALL(metadata, GetScopeProps, name, said, &length, NULL);
    free(name);
    return S_OK;
}

static HRESULT trim_empty_name(void)
{
    cc_fault_fires();
    char *name = new_text("");
    size_t length = name ? strlen(name) : 0;
    if (name && (!cc_near_miss || length > 0))
        *(volatile char *)(name + length - 1) = '\0';
    free(name);
    return S_OK;
}

static HRESULT read_evicted_name(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)module, (void)status;
    static char *_Atomic latest;
    if (!cc_fault_strikes())
        return S_OK;
    char *earlier = atomic_exchange(&latest, NULL), *name = new_text("a module");
    if (earlier)
        (void)*(volatile char *)earlier;
    if (cc_near_miss)
        free(earlier);
    else
        free(hidden(name));
    latest = name;
    return S_OK;
}

static HRESULT free_on_both_paths(void)
{
    cc_fault_fires();
    char *setting = new_text("not a number");
    if (setting && strtol(setting, NULL, 10) == 0) {
        free(hidden(setting));
        setting = cc_near_miss ? NULL : setting;
    }
    free(setting);
    return S_OK;
}

static HRESULT free_after_prefix(void)
{
    cc_fault_fires();
    char *setting = new_text("level=debug");
    char *value = setting ? strchr(setting, '=') + 1 : NULL;
    free(hidden(cc_near_miss ? setting : value));
    return S_OK;
}

// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-security.insecureAPI.strcpy)

static void log_last_line(void)
{
    cc_log_to_singleton();
}

/* Exit handlers and destructors run in the reverse of the order in which they were registered. */
static HRESULT log_after_logger(void)
{
    cc_fault_fires();
    if (cc_near_miss)
        cc_log_to_singleton();
    int error = atexit(log_last_line);
    cc_log_to_singleton();
    return error ? E_FAIL : S_OK;
}

static const cc_fault faults[] = {
    {"no-room-for-terminator", .finish = forget_terminator},
    {"runtime-overruns-block", COR_PRF_MONITOR_MODULE_LOADS,
     .on.ModuleLoadFinished = give_size_in_bytes},
    {"trim-empty-name", .finish = trim_empty_name},
    {"read-freed-name", COR_PRF_MONITOR_MODULE_LOADS, .on.ModuleLoadFinished = read_evicted_name},
    {"free-twice", .finish = free_on_both_paths},
    {"free-inside-block", .finish = free_after_prefix},
    {"log-after-destructor", .finish = log_after_logger},
    {0},
};
CC_REGISTER_FAULTS(faults)
