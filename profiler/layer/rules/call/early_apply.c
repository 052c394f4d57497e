/* The call rule about ApplyMetaData for the core library while the runtime starts.
 *
 * Whether the app then dies depends on which precompiled code it runs, and on the runtime's patch.
 * So the finding is written before the call, and is withdrawn if the runtime gets through its
 * start-up, which it has when it goes on to load a second module. */
#include <stdatomic.h>

#include "layer/core/attachment.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/version.h"

static _Atomic ModuleID core_library;
static atomic_bool has_started;
static _Atomic cc_finding_number standing;

static void note_module(cc_call *load_started)
{
    ModuleID none = 0;
    if (has_started ||
        atomic_compare_exchange_strong(&core_library, &none, load_started->arguments[0]))
        return;
    has_started = true;
    cc_withdraw(atomic_exchange(&standing, 0));
}

static void check_apply(cc_call *request)
{
    cc_checked(CC_RULE_call_early_apply);
    ModuleID module = request->arguments[0];
    if (cc_runtime_major() < 11 || cc_is_attached() || has_started || standing != 0 ||
        module == 0 || module != core_library)
        return;
    standing = cc_report_for_now(
        (cc_finding){CC_RULE_call_early_apply, .call = request},
        "%s was called for the core library while the runtime was starting\n"
        "the library's precompiled code then throws BadImageFormatException, and the app never "
        "starts",
        cc_call_name(request));
}

static void forget(void)
{
    core_library = 0;
    has_started = false;
    standing = 0;
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, note_module, CC_ONLY(CC_ON_ModuleLoadStarted)},
    {CC_FORWARD, check_apply, CC_ONLY(CC_API_Info_ApplyMetaData)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
