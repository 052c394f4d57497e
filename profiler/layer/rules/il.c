#include "layer/rules/il.h"

#include "layer/rules/il/bypass.h"
#include "layer/rules/il/handover.h"
#include "layer/rules/il/memory.h"
#include "layer/rules/il/rejit.h"
#include "layer/rules/il/verify.h"
#include "layer/state/assemblies.h"
#include "layer/state/mask.h"

void cc_il_note_request(cc_call *request)
{
    switch (request->activity) {
    case CC_API_IMethodMalloc_Alloc:
        cc_make_room_for_guard(request);
        break;
    case CC_API_Info_SetILFunctionBody:
        cc_watch_compilation(request->target);
        cc_handover_begins(request);
        break;
    case CC_API_FunctionControl_SetILFunctionBody:
        cc_check_rejit_body(request);
        break;
    case CC_API_Info_RequestReJIT:
    case CC_API_Info_RequestReJITWithInliners:
        cc_note_rejit_request(request);
        break;
    default:
        cc_check_emitted_signature(request);
    }
}

void cc_il_note_result(const cc_call *request)
{
    if (request->activity == CC_API_IMethodMalloc_Alloc)
        cc_guard_block(request);
    else if (request->activity == CC_API_Info_SetILFunctionBody)
        cc_handover_ends(request);
    else if (FAILED(cc_result_of(request)))
        return;
    else if (request->activity == CC_API_Info_GetILFunctionBody)
        cc_note_body_read(request);
    else if (request->activity == CC_API_Info_SetILInstrumentedCodeMap)
        cc_note_map(request);
    else if (request->activity == CC_API_FunctionControl_SetILInstrumentedCodeMap)
        cc_note_rejit_map(request);
}

void cc_il_callback_begins(const cc_call *callback)
{
    switch (callback->activity) {
    case CC_ON_ModuleLoadFinished:
        if (SUCCEEDED((HRESULT)callback->arguments[1]))
            cc_assembly_loaded(callback->arguments[0]);
        break;
    case CC_ON_JITCompilationStarted:
        cc_check_body_before_use(callback->arguments[0]);
        break;
    case CC_ON_JITCompilationFinished:
    case CC_ON_JITCachedFunctionSearchFinished:
        cc_note_code(callback);
        break;
    case CC_ON_GetReJITParameters:
        cc_rejit_begins(callback);
        break;
    default:
        break;
    }
}

void cc_il_callback_ends(const cc_call *callback)
{
    cc_settle_handovers(callback);
    switch (callback->activity) {
    case CC_ON_JITInlining:
        cc_note_inlining(callback);
        break;
    case CC_ON_GetReJITParameters:
        cc_rejit_ends(callback);
        break;
    case CC_ON_ModuleUnloadFinished:
        cc_methods_forget(callback->arguments[0]);
        break;
    case CC_ON_Shutdown:
        cc_settle_unused_bodies();
        cc_check_all_blocks();
        break;
    default:
        break;
    }
}
