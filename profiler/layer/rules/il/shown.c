/* Logs the IL before and after each rewrite of an app that asks for that. A valid body that
 * computes the wrong thing breaks no rule, so no finding of the layer's would show it. */
#include "il/listing.h"
#include "layer/core/access.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/state/methods.h"
#include "layer/state/rewrites.h"
#include "log/events.h"
#include "log/modules.h"
#include "log/tokens.h"

enum {
    INSTRUCTIONS_AROUND = 40000
};

static CC_LASTING atomic_bool is_asked; /* the app asks only once */

CC_EXPORT void corcheck_list_rewrites(void);

void corcheck_list_rewrites(void)
{
    is_asked = true;
}

static void log_listing(cc_method_id method, cc_bytes after)
{
    const char *module = cc_watched_module(method.module);
    IMetaDataImport2 *metadata = module ? cc_module_metadata(method.module) : NULL;
    if (!metadata)
        return;
    cc_il_metadata names = cc_il_metadata_of(metadata);
    cc_bytes before = cc_original_body(method);
    cc_buffer text = {0};
    cc_buffer_puts(&text, "IL before:\n");
    cc_il_list(before.start, before.size, CC_IL_NOWHERE, INSTRUCTIONS_AROUND, &names, &text);
    cc_buffer_puts(&text, "\nIL after:\n");
    cc_il_list(after.start, after.size, CC_IL_NOWHERE, INSTRUCTIONS_AROUND, &names, &text);
    cc_log_RewriteListed("listed", module, method.token, cc_buffer_text(&text));
    cc_buffer_free(&text);
}

/* Only now is a body from ICorProfilerInfo certain to be complete. */
static void list_body_being_compiled(cc_call *compilation_started)
{
    cc_method_id method;
    if (!is_asked || !cc_method_of_function(compilation_started->arguments[0], &method))
        return;
    const cc_handover *latest = cc_method_now(method).latest;
    if (latest)
        log_listing(method, cc_bytes_of(&latest->copy));
}

/* Before the rules, which keep a bad body from all later observers. */
static void list_rejit_body(cc_call *request)
{
    const cc_call *lender = cc_current_callback();
    const uint8_t *body = (const uint8_t *)request->arguments[1];
    if (is_asked && body && lender && lender->activity == CC_ON_GetReJITParameters)
        log_listing((cc_method_id){lender->arguments[0], (mdMethodDef)lender->arguments[1]},
                    (cc_bytes){body, cc_readable_size(body, (uint32_t)request->arguments[0])});
}

static const cc_observer observers[] = {
    {CC_CHECK_IDS, list_rejit_body, CC_ONLY(CC_API_FunctionControl_SetILFunctionBody)},
    {CC_NOTE_EFFECTS, list_body_being_compiled, CC_ONLY(CC_ON_JITCompilationStarted)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
