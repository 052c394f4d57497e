#include "layer/core/origin.h"

#include "layer/core/proxy.h"
#include "layer/core/thread.h"
#include "layer/core/turn.h"
#include "os/stacks/libraries.h"

cc_origin cc_origin_of(const cc_call *request)
{
    const cc_call *callback = cc_current_callback();
    uintptr_t entry = callback ? cc_entry_of(callback) : 0;
    if (callback &&
        (cc_owner_of_code(request->site) == CC_OWNER_LAYER || request->site == entry + 1))
        return (cc_origin){request->site, cc_stack_of(&entry, 1), cc_method_of(request)->slot};
    cc_stack stack = cc_stack_from(cc_stack_top(CC_FRAMES_SHOWN), request->site);
    uintptr_t call = request->site - 1;
    return (cc_origin){request->site, .stack = stack ? stack : cc_stack_of(&call, 1)};
}
