#include "log/catch_up.h"

#include "base/map.h"
#include "log/scope.h"
#include "log/symbols.h"
#include "log/visit.h"
#include "os/fresh_start.h"
#include "os/monitor.h"
#include "os/tasks.h"
#include "trace/writer.h"

_Atomic uint8_t cc_attachment;
static CC_THREAD_LOCAL unsigned introduced_in;

static cc_monitor monitor = CC_MONITOR_INITIALIZER;
static atomic_bool catching_up;
static cc_map ended_threads;
static ThreadID thread_in_use;

void cc_catch_up_expect(void)
{
    cc_attachment = (uint8_t)(cc_attachment % UINT8_MAX + 1);
    catching_up = true;
}

/* A function's module is not known until it is asked about, so every unload waits. */
void cc_catch_up_before_unload(void)
{
    if (!catching_up)
        return;
    cc_lock_take(&monitor.lock);
    while (catching_up)
        cc_monitor_wait(&monitor);
    cc_lock_drop(&monitor.lock);
}

/* It may hold the lock that EnumThreads takes, so it waits only for its own ID. */
void cc_catch_up_before_thread_ends(ThreadID thread)
{
    if (!catching_up)
        return;
    cc_lock_take(&monitor.lock);
    if (catching_up)
        cc_map_put(&ended_threads, thread, 1);
    while (thread_in_use == thread)
        cc_monitor_wait(&monitor);
    cc_lock_drop(&monitor.lock);
}

static bool use_thread(ThreadID thread)
{
    cc_lock_take(&monitor.lock);
    thread_in_use = cc_map_get(&ended_threads, thread) ? 0 : thread;
    bool usable = thread_in_use != 0;
    cc_monitor_wake_all(&monitor);
    cc_lock_drop(&monitor.lock);
    return usable;
}

static HRESULT find_modules(ICorProfilerInfo12 *info, const cc_finders *finders, cc_map *loaded)
{
    ICorProfilerModuleEnum *modules = NULL;
    HRESULT result = CC_CALL(info, EnumModules, &modules);
    if (FAILED(result))
        return result;
    ModuleID module;
    uint32_t count;
    while (CC_CALL(modules, Next, 1, &module, &count) == S_OK) {
        cc_map_put(loaded, module, 1);
        finders->module(module);
    }
    CC_RELEASE(modules);
    return S_OK;
}

static HRESULT find_threads(ICorProfilerInfo12 *info, const cc_finders *finders)
{
    ICorProfilerThreadEnum *threads = NULL;
    HRESULT result = CC_CALL(info, EnumThreads, &threads);
    if (FAILED(result))
        return result;
    ThreadID thread;
    uint32_t count;
    while (CC_CALL(threads, Next, 1, &thread, &count) == S_OK) {
        if (use_thread(thread))
            finders->thread(thread);
    }
    use_thread(0);
    CC_RELEASE(threads);
    return S_OK;
}

static HRESULT find_functions(ICorProfilerInfo12 *info, const cc_finders *finders,
                              const cc_map *loaded)
{
    ICorProfilerFunctionEnum *functions = NULL;
    HRESULT result = CC_CALL(info, EnumJITedFunctions, &functions);
    if (FAILED(result))
        return result;
    COR_PRF_FUNCTION each;
    uint32_t count;
    while (CC_CALL(functions, Next, 1, &each, &count) == S_OK) {
        ModuleID module;
        mdToken token;
        /* Code outlasts its module for a while, and is listed until then. */
        if (CC_CALL(info, GetFunctionInfo, each.function, NULL, &module, &token) == S_OK &&
            cc_map_get(loaded, module))
            finders->function(each.function);
    }
    CC_RELEASE(functions);
    return S_OK;
}

HRESULT cc_catch_up(const cc_finders *finders)
{
    ICorProfilerInfo12 *info = cc_info();
    cc_map loaded = {0};
    HRESULT result = info ? find_modules(info, finders, &loaded) : E_FAIL;
    if (SUCCEEDED(result) && finders->thread)
        result = find_threads(info, finders);
    if (SUCCEEDED(result) && finders->function)
        result = find_functions(info, finders, &loaded);
    cc_map_free(&loaded);

    cc_lock_take(&monitor.lock);
    catching_up = false;
    cc_map_free(&ended_threads);
    cc_monitor_wake_all(&monitor);
    cc_lock_drop(&monitor.lock);
    return result;
}

void cc_name_found_thread(ThreadID thread)
{
    OSThreadID os_thread;
    if (FAILED(CC_CALL(cc_info(), GetThreadInfo, thread, &os_thread)))
        return;
    cc_buffer name = {0};
    cc_buffer inherited = {0};
    cc_append_thread_name(&inherited, cc_main_thread_id());
    if (os_thread == cc_main_thread_id())
        cc_buffer_puts(&name, "main");
    else
        cc_append_thread_name(&name, os_thread);
    const char *text = cc_buffer_text(&name);
    if (strcmp(text, cc_buffer_text(&inherited)) != 0)
        cc_trace_name(cc_symbol(CC_ID_THREAD, thread, CC_LIVE), cc_is_app_thread(text), &name);
    cc_buffer_free(&name);
    cc_buffer_free(&inherited);
}

void cc_introduce_thread_now(void)
{
    unsigned attachment = cc_fresh_starts << 8 | cc_attachment;
    if (introduced_in == attachment)
        return;
    introduced_in = attachment;
    ICorProfilerInfo12 *info = cc_info();
    ThreadID thread;
    if (info && CC_CALL(info, GetCurrentThreadID, &thread) == S_OK)
        cc_trace_bind_thread(cc_symbol(CC_ID_THREAD, thread, CC_LIVE));
}
