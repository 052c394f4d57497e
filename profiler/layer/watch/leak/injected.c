#include "layer/watch/leak/injected.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "il/decode.h"
#include "layer/core/access.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/state/mask.h"
#include "layer/watch/intercept.h"
#include "log/modules.h"

enum {
    DEEPEST_WALK = 32,
    LONGEST_NAME = 256,
    METHOD_DEFINITIONS = 0x06,
    MEMBER_REFERENCES = 0x0a,
    METHOD_SPECIFICATIONS = 0x2b
};

typedef struct given_body {
    cc_buffer bytes;
    cc_origin origin;
} given_body;

typedef struct walk {
    FunctionID functions[DEEPEST_WALK];
    size_t count;
} walk;

static atomic_bool has_rewritten;
static cc_lock bodies_lock = CC_LOCK_INITIALIZER;
static cc_map rejit_bodies; /* by key_of, each method's latest given_body */

static uint64_t key_of(cc_method_id method)
{
    return cc_mix(cc_mix(0, method.module), method.token) | 1;
}

static bool free_body(uint64_t value, void *unused)
{
    (void)unused;
    given_body *body = (given_body *)(uintptr_t)value;
    if (body)
        cc_buffer_free(&body->bytes);
    free(body);
    return true;
}

static void note_body(cc_call *request)
{
    const cc_call *lender = cc_current_callback();
    has_rewritten = true;
    if (request->activity == CC_API_Info_SetILFunctionBody || FAILED(cc_result_of(request)) ||
        !cc_is_watched(CC_WATCH_LEAK) || !lender || lender->activity != CC_ON_GetReJITParameters)
        return;
    cc_method_id method = {lender->arguments[0], (mdMethodDef)lender->arguments[1]};
    const cc_module *module = cc_module_of(method.module);
    given_body *body = module && !module->unload_bit ? calloc(1, sizeof *body) : NULL;
    if (!body)
        return;
    const uint8_t *bytes = (const uint8_t *)request->arguments[1];
    cc_buffer_append(&body->bytes, bytes, cc_readable_size(bytes, (uint32_t)request->arguments[0]));
    body->origin = cc_origin_of(request);
    cc_lock_take(&bodies_lock);
    uint64_t earlier = cc_map_get(&rejit_bodies, key_of(method));
    free_body(cc_map_put(&rejit_bodies, key_of(method), (uintptr_t)body) ? earlier
                                                                         : (uintptr_t)body,
              NULL);
    cc_lock_drop(&bodies_lock);
}

/* A copy, which is empty if the subject has given none. */
static given_body body_of(cc_method_id method)
{
    given_body copy = {0};
    const cc_handover *standing = cc_method_now(method).standing;
    cc_lock_take(&bodies_lock);
    const given_body *body = cc_map_pointer(&rejit_bodies, key_of(method));
    if (body || standing) {
        const cc_buffer *bytes = body ? &body->bytes : &standing->copy;
        cc_buffer_append(&copy.bytes, bytes->data, bytes->size);
        copy.origin = body ? body->origin : standing->origin;
    }
    cc_lock_drop(&bodies_lock);
    return copy;
}

static uint64_t hash_of(const WCHAR *name)
{
    size_t length = 0;
    while (name[length])
        length++;
    return cc_hash(CC_HASH_START, name, length * sizeof *name);
}

/* A hash of the method's bare name. Tokens of two modules cannot be compared. */
static uint64_t name_of(ModuleID module, mdToken token)
{
    IMetaDataImport2 *metadata = cc_module_metadata(module);
    WCHAR name[LONGEST_NAME + 1] = {0};
    if (metadata && token >> 24 == METHOD_SPECIFICATIONS)
        CC_CALL(metadata, GetMethodSpecProps, token, &token, NULL, NULL);
    if (metadata && token >> 24 == METHOD_DEFINITIONS)
        CC_CALL(metadata, GetMethodProps, token, NULL, name, LONGEST_NAME, NULL, NULL, NULL, NULL,
                NULL, NULL);
    if (metadata && token >> 24 == MEMBER_REFERENCES)
        CC_CALL(metadata, GetMemberRefProps, token, NULL, name, LONGEST_NAME, NULL, NULL, NULL);
    /* The public methods end in this one, and may have left no frame. */
    uint64_t hash = hash_of(name);
    return hash == hash_of(u"InternalLoad") || hash == hash_of(u"LoadFromStream") ? hash_of(u"Load")
                                                                                  : hash;
}

static bool calls(ModuleID module, cc_bytes bytes, uint64_t name)
{
    cc_il_body body;
    cc_il_error error;
    if (bytes.size == 0 || !cc_il_decode(bytes.start, bytes.size, &body, &error))
        return false;
    bool found = false;
    for (cc_il_ref at = cc_il_first(&body); at != CC_IL_END && !found; at = cc_il_next(&body, at)) {
        cc_il_instruction each = cc_il_at(&body, at)->instruction;
        found = (each.opcode == CC_IL_CALL || each.opcode == CC_IL_CALLVIRT ||
                 each.opcode == CC_IL_NEWOBJ) &&
                name_of(module, (mdToken)each.operand) == name;
    }
    cc_il_body_free(&body);
    return found;
}

static bool was_added(cc_method_id caller, cc_method_id callee, cc_injected_call *found)
{
    given_body given = body_of(caller);
    uint64_t name = given.bytes.size > 0 ? name_of(callee.module, callee.token) : 0;
    bool is_added = calls(caller.module, cc_bytes_of(&given.bytes), name) &&
                    !calls(caller.module, cc_original_body(caller), name);
    *found = (cc_injected_call){caller, given.origin};
    cc_buffer_free(&given.bytes);
    return is_added;
}

static HRESULT note_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                          const uint8_t *registers, void *context)
{
    (void)ip, (void)frame, (void)size, (void)registers;
    walk *seen = context;
    if (function)
        seen->functions[seen->count++] = function;
    return seen->count < DEEPEST_WALK ? S_OK : S_FALSE;
}

bool cc_find_injected_call(cc_injected_call *found)
{
    ICorProfilerInfo12 *info = has_rewritten ? cc_info() : NULL;
    walk seen = {0};
    if (info)
        cc_walk_own_stack(info, note_frame, &seen);
    cc_method_id callee = {0};
    ModuleID helper = 0;
    for (size_t i = 0; i < seen.count; i++) {
        cc_method_id caller;
        const cc_module *module =
            cc_method_of_function(seen.functions[i], &caller) ? cc_module_of(caller.module) : NULL;
        if (!module)
            continue;
        /* A wrapper that calls the app's own code back is not to blame for what that loads. */
        bool is_direct = !helper || (callee.module == helper && caller.module != helper);
        if (callee.module && is_direct && was_added(caller, callee, found))
            return true;
        if (module->app && helper && caller.module != helper)
            break;
        helper = module->app ? caller.module : helper;
        callee = caller;
    }
    return false;
}

static void forget(void)
{
    cc_lock_take(&bodies_lock);
    cc_map_remove_if(&rejit_bodies, free_body, NULL);
    cc_lock_drop(&bodies_lock);
}

static const cc_observer observers[] = {
    {CC_NOTE_RESULT, note_body,
     CC_ONLY(CC_API_Info_SetILFunctionBody, CC_API_FunctionControl_SetILFunctionBody)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
