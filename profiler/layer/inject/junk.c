/* A direct hook finds junk in every scratch register when it starts, and again after each of its
 * API calls. Today's runtime leaves most of them alone, which hides a hook that saves too few. */
#include "layer/inject/junk.h"

#include "asm/checked_call.h"
#include "asm/hooks.h"
#include "asm/junk.h"
#include "layer/inject/openings.h"

void cc_note_junk_opening(cc_point point, const cc_call *call)
{
    static cc_openings openings = {.kind = "junk"};
    if (point == CC_REQUEST_ARRIVES && cc_checked_thread.frame)
        cc_count_opening(&openings, call->activity);
}

static void at(cc_point point, cc_call *call)
{
    (void)call;
    if (point == CC_REQUEST_LEAVES)
        cc_dirty_scratch_registers();
}

static cc_injector junk = {"junk", .at = at};
CC_REGISTER_INJECTOR(junk)

DirectHook *cc_junk_hook(CC_HOOK_KIND kind)
{
    static DirectHook *const hooks[] = {cc_junk_enter, cc_junk_leave, cc_junk_tailcall};
    if (cc_active_injector != &junk)
        return NULL;
    cc_inject_fired("junk in scratch registers, at each direct hook and after each API call");
    return hooks[kind];
}
