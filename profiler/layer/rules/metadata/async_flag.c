/* The il rule about a method that has become runtime-async, or has ceased to be, and still has the
 * body that was written for the other kind. The subject may supply a new body until the method is
 * compiled, so that is when it is judged. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/mask.h"
#include "layer/state/metadata/async_flags.h"
#include "layer/state/metadata/definitions.h"
#include "log/visit.h"

#define EMIT(name) CC_API_IMetaDataEmit_##name

static void watch_for_compilation(cc_call *request)
{
    bool defines = request->activity == EMIT(DefineMethod);
    cc_method_id method = {cc_module_edited_by(request),
                           defines ? cc_token_defined_by(request) : (mdToken)request->arguments[0]};
    if (FAILED(cc_result_of(request)) || !method.module || !cc_runtime_reads_async_flag())
        return;
    cc_checked(CC_RULE_il_async_flag);
    if (cc_has_changed_kind(method) && cc_info())
        cc_watch_compilation(cc_info());
}

static void check_body(cc_call *started)
{
    cc_method_id method;
    cc_async_flag flag;
    if (!cc_has_changed_async_flags() || !cc_method_of_function(started->arguments[0], &method) ||
        !cc_find_async_flag(method, &flag) || flag.in_force == flag.of_original)
        return;
    /* A body that the layer has rejected has had its finding. */
    cc_method_state state = cc_method_now(method);
    if (state.latest || state.past.rejit_requested)
        return;
    cc_report((cc_finding){CC_RULE_il_async_flag, .origin = flag.origin, .module = method.module,
                           .method = method.token, .detail = flag.in_force,
                           .harmless = !flag.is_sure, .of_no_callback = true,
                           .scope = method.module},
              "%s%s",
              flag.in_force
                  ? "the method was made runtime-async, but its body returns a task, where the "
                    "bare result is now due"
                  : "the method's body is runtime-async, and returns the bare result; but without "
                    "the flag 0x2000, a task is due",
              flag.is_sure ? "" : ", unless its type was loaded before the flag was changed");
}

static const cc_observer observers[] = {
    {CC_CHECK_RESULT, watch_for_compilation,
     CC_ONLY(EMIT(SetMethodImplFlags), EMIT(SetMethodProps), EMIT(DefineMethod))},
    {CC_NOTE_EFFECTS, check_body, CC_ONLY(CC_ON_JITCompilationStarted)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
