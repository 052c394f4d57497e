#include "layer/core/proxy.h"

#include "layer/core/access.h"
#include "layer/core/turn.h"
#include "os/frames.h"
#include "os/stacks/libraries.h"

enum {
    INFO_SLOTS = sizeof(ICorProfilerInfo15Vtbl) / sizeof(uintptr_t)
};

static bool has_proxies[CC_MOST_LIBRARIES];
/* A proxy of an older version has fewer, so the last of these may be any data. */
static uintptr_t proxy_functions[INFO_SLOTS];

void cc_note_proxy(const void *proxy)
{
    const uintptr_t *vtable = *(const uintptr_t *const *)proxy;
    size_t size = cc_readable_size((const uint8_t *)vtable, sizeof proxy_functions);
    for (size_t slot = 0; slot < size / sizeof *vtable; slot++)
        proxy_functions[slot] = vtable[slot];
    unsigned library = cc_library_at(vtable[cc_methods[CC_API_IUnknown_Release].slot]);
    has_proxies[library] = cc_libraries[library].owner == CC_OWNER_SUBJECT;
}

static uintptr_t address_of(cc_frame frame)
{
    return cc_libraries[cc_frame_library(frame)].base + cc_frame_offset(frame);
}

__attribute__((noinline)) uintptr_t cc_inner_caller(void)
{
    cc_frame frames[CC_DEEPEST_STACK];
    for (size_t i = 0, count = cc_subjects_frames(CC_CALLER, frames, CC_LENGTH(frames)); i < count;
         i++) {
        if (cc_inner_at(address_of(frames[i])))
            return address_of(frames[i]) + 1;
    }
    const cc_turn *turn = cc_current_turn();
    return turn ? turn->function + 1 : 0;
}

/* Whether the inner library called some other method of the proxy than the one now requested. */
static bool is_for_another_method(const cc_call *request, cc_frame entered)
{
    uintptr_t function = cc_function_around(address_of(entered));
    bool is_a_method = false;
    for (cc_activity each = 0; function && each < CC_METHOD_COUNT; each++) {
        const cc_method *method = &cc_methods[each];
        if (!cc_is_info_method(each) || proxy_functions[method->slot] != function)
            continue;
        if (method->goal == cc_method_of(request)->goal)
            return false;
        is_a_method = true;
    }
    return is_a_method;
}

__attribute__((noinline)) void cc_see_through_proxy(cc_call *request)
{
    unsigned library = cc_known_library_at(request->site);
    uintptr_t proxied_from = cc_this_thread()->proxied_from;
    const cc_turn *turn = cc_current_turn();
    if (cc_libraries[library].owner == CC_OWNER_LAYER) {
        request->site = proxied_from ? proxied_from : turn ? turn->function + 1 : request->site;
        return;
    }
    /* A proxy holds references of its own. */
    if (!has_proxies[library] || cc_is_reference_call(request))
        return;
    cc_frame frames[CC_DEEPEST_STACK];
    size_t count = cc_subjects_frames(CC_CALLER, frames, CC_LENGTH(frames)), at = 0;
    while (at < count && cc_frame_library(frames[at]) == library)
        at++;
    if (at == 0 || at == CC_LENGTH(frames))
        return;
    uintptr_t site = at < count ? address_of(frames[at]) + 1 : proxied_from;
    /* With no frame of its own in its turn, the inner library has made a tail call. */
    site = site == 0 && turn ? turn->function + 1 : site;
    if (cc_inner_at(site) && !is_for_another_method(request, frames[at - 1]))
        request->site = site;
}

static cc_other_party loaders_frames(const uintptr_t *addresses, size_t count)
{
    uintptr_t kept[CC_DEEPEST_STACK];
    size_t kept_count = 0;
    for (size_t i = 0; i < count && kept_count < CC_LENGTH(kept); i++) {
        if (has_proxies[cc_known_library_at(addresses[i] - 1)])
            kept[kept_count++] = addresses[i] - 1;
        else if (kept_count > 0)
            break;
    }
    return (cc_other_party){"the loader passed the call on at", cc_stack_of(kept, kept_count)};
}

cc_other_party cc_start_at_site(uintptr_t *addresses, size_t *count, uintptr_t site)
{
    const cc_turn *turn = cc_current_turn();
    if (!cc_inner_at(site)) {
        bool is_working =
            turn && cc_known_library_at(site) == cc_known_library_at(turn->callback->site);
        uintptr_t caller = is_working ? cc_inner_caller() - 1 : 0;
        return (cc_other_party){"the loader made the call while it worked for",
                                is_working ? cc_stack_of(&caller, 1) : 0};
    }
    size_t at = 0;
    while (at < *count && addresses[at] != site)
        at++;
    /* After a tail call there is no such frame, and the others would only name the loader. */
    cc_other_party loader = at < *count ? loaders_frames(addresses, at) : (cc_other_party){0};
    *count -= at;
    memmove(addresses, addresses + at, *count * sizeof *addresses);
    return loader;
}

cc_stack cc_stack_from(cc_stack stack, uintptr_t site)
{
    if (!stack || !cc_inner_at(site))
        return stack;
    const cc_frame *frames;
    uintptr_t kept[CC_DEEPEST_STACK];
    size_t kept_count = 0;
    for (size_t i = 0, count = cc_stack_frames(stack, &frames); i < count; i++) {
        if (kept_count > 0 || address_of(frames[i]) + 1 == site)
            kept[kept_count++] = address_of(frames[i]);
    }
    return cc_stack_of(kept, kept_count);
}
