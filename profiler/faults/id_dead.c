/* A profiler that notes an ID, and asks about it only when it writes a report: after each
 * collection, and at exit. The near misses ask at the last moment that the ID is good. */
#include <stdatomic.h>

#include "faults/fault.h"
#include "log/visit.h"

typedef void question(uintptr_t id);

static question *_Atomic postponed_question;
static atomic_uintptr_t postponed_id;

static void about_module(ModuleID module)
{
    const uint8_t *base;
    uint32_t length;
    AssemblyID assembly;
    CC_CALL(cc_runtime, GetModuleInfo, module, &base, 0, &length, NULL, &assembly);
}

static void about_assembly(AssemblyID assembly)
{
    uint32_t length;
    AppDomainID domain;
    ModuleID module;
    CC_CALL(cc_runtime, GetAssemblyInfo, assembly, 0, &length, NULL, &domain, &module);
}

static void about_class(ClassID class)
{
    ModuleID module;
    mdToken type;
    CC_CALL(cc_runtime, GetClassIDInfo, class, &module, &type);
}

static void about_function(FunctionID function)
{
    BOOL dynamic;
    CC_CALL(cc_runtime, IsFunctionDynamic, function, &dynamic);
}

static void about_thread(ThreadID thread)
{
    OSThreadID os_thread;
    CC_CALL(cc_runtime, GetThreadInfo, thread, &os_thread);
}

/* Call it in the callback that ends the ID. */
static HRESULT ask_when_convenient(question *ask, uintptr_t id)
{
    if (!cc_near_miss) {
        postponed_question = ask;
        postponed_id = id;
    } else if (cc_fault_strikes()) {
        ask(id);
    }
    return S_OK;
}

static HRESULT report(ICorProfilerCallback11 *self)
{
    (void)self;
    uintptr_t id = postponed_id;
    if (id && cc_fault_strikes())
        postponed_question(id);
    return S_OK;
}

static HRESULT report_at_exit(ICorProfilerCallback11 *self)
{
    report(self);
    return cc_reference_shutdown(self);
}

static HRESULT module_ends(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    return ask_when_convenient(about_module, module);
}

static HRESULT assembly_ends(ICorProfilerCallback11 *self, AssemblyID assembly)
{
    (void)self;
    return ask_when_convenient(about_assembly, assembly);
}

static HRESULT class_ends(ICorProfilerCallback11 *self, ClassID class)
{
    (void)self;
    return ask_when_convenient(about_class, class);
}

static HRESULT thread_ends(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self;
    return ask_when_convenient(about_thread, thread);
}

/* A function and its class, which get no callback of their own when their module ends. */
static struct {
    _Atomic ModuleID module;
    _Atomic ClassID class;
    _Atomic FunctionID function;
} compiled;

static bool is_collectible(ModuleID module)
{
    COR_PRF_MODULE_FLAGS flags;
    uint32_t length;
    return module &&
           CC_CALL(cc_runtime, GetModuleInfo2, module, NULL, 0, &length, NULL, NULL, &flags) ==
               S_OK &&
           flags & COR_PRF_MODULE_COLLECTIBLE;
}

static HRESULT note_collectible(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                                BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    ClassID class;
    ModuleID module;
    mdToken method;
    if (cc_info() &&
        SUCCEEDED(CC_CALL(cc_runtime, GetFunctionInfo, function, &class, &module, &method)) &&
        class && is_collectible(module)) {
        compiled.class = class;
        compiled.function = function;
        compiled.module = module;
    }
    return S_OK;
}

static bool ends_noted_code(ModuleID module)
{
    return atomic_compare_exchange_strong(&compiled.module, &module, 0);
}

static HRESULT function_ends_with(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    return ends_noted_code(module) ? ask_when_convenient(about_function, compiled.function) : S_OK;
}

static HRESULT class_ends_with(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    return ends_noted_code(module) ? ask_when_convenient(about_class, compiled.class) : S_OK;
}

static HRESULT note_array(ICorProfilerCallback11 *self, ClassID class, HRESULT status)
{
    (void)self, (void)status;
    uint32_t element_type, rank;
    ClassID element;
    ModuleID module;
    mdToken type;
    if (cc_info() &&
        CC_CALL(cc_runtime, IsArrayClass, class, &element_type, &element, &rank) == S_OK &&
        CC_CALL(cc_runtime, GetClassIDInfo, element, &module, &type) == S_OK &&
        is_collectible(module)) {
        compiled.class = class;
        compiled.module = module;
    }
    return S_OK;
}

/* The near miss asks about a recycled FunctionID, which is as good as a new one. */
static HRESULT dynamic_method_compiled(ICorProfilerCallback11 *self, FunctionID function,
                                       HRESULT status, BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    return cc_near_miss ? ask_when_convenient(about_function, function) : S_OK;
}

static HRESULT dynamic_method_ends(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self;
    return cc_near_miss ? S_OK : ask_when_convenient(about_function, function);
}

#define REPORTS .on.GarbageCollectionFinished = report, .on.Shutdown = report_at_exit

static const cc_fault faults[] = {
    {"use-unloaded-module", COR_PRF_HIGH_BASIC_GC, REPORTS, .on.ModuleUnloadStarted = module_ends},
    {"use-unloaded-assembly", COR_PRF_HIGH_BASIC_GC, REPORTS,
     .on.AssemblyUnloadStarted = assembly_ends},
    {"use-unloaded-class", COR_PRF_HIGH_BASIC_GC | COR_PRF_MONITOR_CLASS_LOADS, REPORTS,
     .on.ClassUnloadStarted = class_ends},
    {"use-class-of-unloaded-module", COR_PRF_HIGH_BASIC_GC | COR_PRF_MONITOR_JIT_COMPILATION,
     REPORTS, .on.JITCompilationFinished = note_collectible,
     .on.ModuleUnloadStarted = class_ends_with},
    {"use-function-of-unloaded-module", COR_PRF_HIGH_BASIC_GC | COR_PRF_MONITOR_JIT_COMPILATION,
     REPORTS, .on.JITCompilationFinished = note_collectible,
     .on.ModuleUnloadStarted = function_ends_with},
    {"use-array-of-unloaded-module", COR_PRF_HIGH_BASIC_GC | COR_PRF_MONITOR_CLASS_LOADS, REPORTS,
     .on.ClassLoadFinished = note_array, .on.ModuleUnloadStarted = class_ends_with},
    {"use-collected-dynamic-method", COR_PRF_HIGH_BASIC_GC | COR_PRF_MONITOR_JIT_COMPILATION,
     REPORTS, .on.DynamicMethodJITCompilationFinished = dynamic_method_compiled,
     .on.DynamicMethodUnloaded = dynamic_method_ends},
    {"use-destroyed-thread", COR_PRF_HIGH_BASIC_GC, REPORTS, .on.ThreadDestroyed = thread_ends},
    {0},
};
CC_REGISTER_FAULTS(faults)
