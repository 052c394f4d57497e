/* New bodies for Answer: 2 at its first compilation, from the allocator, and 3 by ReJIT. */
#include "tests/subjects/observer/observer.h"

#include <errno.h>

enum {
    TINY_HEADER = 2 << 2 | 2,
    LDC_I4_2 = 0x18,
    LDC_I4_3 = 0x19,
    RET = 0x2a
};

static HRESULT compilation_started(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    static const uint8_t body[] = {TINY_HEADER, LDC_I4_2, RET};
    if (strcmp(name_of(function).text, "Answer") != 0)
        return S_OK;
    ModuleID module = 0;
    mdToken method = 0;
    IMethodMalloc *allocator;
    errno = EDOM;
    CC_CALL(info, GetFunctionInfo, function, NULL, &module, &method);
    see("errno kept=%d", errno == EDOM);
    if (SEE(info, GetILFunctionBodyAllocator, module, &allocator) != S_OK)
        return S_OK;
    IMethodMalloc *again = subject_query(allocator, &IID_IMethodMalloc);
    see("allocator same=%d empty=%d", again == allocator, CC_CALL(allocator, Alloc, 0) == NULL);
    CC_RELEASE(again);
    uint8_t *memory = CC_CALL(allocator, Alloc, sizeof body);
    CC_RELEASE(allocator);
    memcpy(memory, body, sizeof body);
    SEE(info, SetILFunctionBody, module, method, memory);
    return S_OK;
}

static HRESULT get_parameters(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                              ICorProfilerFunctionControl *control)
{
    (void)self, (void)module, (void)method;
    static const uint8_t body[] = {TINY_HEADER, LDC_I4_3, RET};
    static const COR_IL_MAP map = {0, 0, true};
    ICorProfilerFunctionControl *again = subject_query(control, &IID_ICorProfilerFunctionControl);
    see("control same=%d references=%u", again == control, again->vtbl->Release(again));
    SEE(control, SetCodegenFlags, 1);
    SEE(control, SetILFunctionBody, sizeof body, body);
    SEE(control, SetILInstrumentedCodeMap, 1, &map);
    return S_OK;
}

static HRESULT recompiled(ICorProfilerCallback11 *self, FunctionID function, ReJITID version,
                          HRESULT status, BOOL safe)
{
    (void)self, (void)safe;
    uint32_t count = 0;
    SEE(info, GetReJITIDs, function, 0, &count, NULL);
    see("recompiled %s version=%d of %u %#x", name_of(function).text, version != 0, count,
        (unsigned)status);
    return S_OK;
}

static void define(ICorProfilerCallback11Vtbl *callbacks)
{
    callbacks->JITCompilationStarted = compilation_started;
    callbacks->GetReJITParameters = get_parameters;
    callbacks->ReJITCompilationFinished = recompiled;
}

static void visit(void)
{
    ModuleID module = find_module("Scenarios.dll");
    mdMethodDef method = find_method(u"Answer");
    SEE(info, RequestReJIT, 1, &module, &method);
}

const topic rejit_topic = {"rejit", COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_ENABLE_REJIT, define,
                           .visit = visit};
