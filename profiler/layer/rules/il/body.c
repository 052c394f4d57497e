#include "layer/rules/il/body.h"

#include "base/map.h"
#include "il/defect.h"
#include "il/format.h"
#include "il/verify.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/rules/il/bypass.h"
#include "layer/rules/il/memory.h"
#include "layer/rules/il/twice.h"
#include "layer/rules/metadata/references.h"

/* From a body's address to the module and the token of the last method whose body was there. */
static cc_map module_at, token_at;
static cc_lock addresses_lock = CC_LOCK_INITIALIZER;

static cc_bytes body_now(const cc_handover *handover)
{
    if (!handover->from_allocator)
        return cc_readable_body(handover->address);
    cc_bytes body = cc_rest_of_block(handover->address);
    size_t extent = cc_il_extent(body.start, body.size);
    body.size = extent != 0 && extent < body.size ? extent : body.size;
    return body;
}

static cc_rewrite rewrite_of(const cc_handover *handover, cc_bytes after)
{
    cc_method_state state = cc_method_now(handover->method);
    return (cc_rewrite){handover->method, state.original, after, handover->origin,
                        .can_contain = state.standing || state.original.start};
}

void cc_copy_body(cc_handover *handover)
{
    cc_bytes body = body_now(handover);
    cc_buffer_truncate(&handover->copy, 0);
    cc_buffer_append(&handover->copy, body.start, body.size);
}

bool cc_is_body_ready(const cc_handover *handover)
{
    cc_rewrite rewrite = rewrite_of(handover, body_now(handover));
    return cc_is_sound(&rewrite);
}

static void give_runtime(cc_method_id method, const void *body)
{
    ICorProfilerInfo12 *info = cc_info();
    if (info && body)
        CC_CALL(info, SetILFunctionBody, method.module, method.token, body);
}

static void make_standing(cc_handover *handover)
{
    cc_method_state *state = cc_method_lock(handover->method);
    state->read_back &= state->standing && state->standing->address == handover->address;
    handover->fallback = state->standing == handover ? handover->fallback : state->standing;
    state->standing = handover;
    state->refused_by_jit = false;
    cc_methods_unlock();
}

/* The layer's copy takes the place of the memory that the subject has lost. */
static void report_lost(cc_handover *handover, const char *how, uint64_t detail)
{
    cc_rewrite rewrite = rewrite_of(handover, body_now(handover));
    rewrite.before = cc_bytes_of(&handover->copy);
    cc_buffer history = {0};
    cc_append_moment(&history, "set", handover->moment);
    cc_append_listings(&history, &rewrite, CC_IL_NOWHERE);
    cc_finding finding = cc_finding_about(&rewrite, CC_RULE_il_body_lifetime);
    finding.history = cc_buffer_text(&history);
    finding.detail = detail;
    finding.contained = true;
    cc_report(finding, "the runtime still points to the method's body, but its memory %s", how);
    cc_buffer_free(&history);

    cc_method_lock(handover->method);
    handover->address = (const uint8_t *)handover->copy.data;
    cc_methods_unlock();
    give_runtime(handover->method, handover->address);
}

/* A body that has changed, and is still valid, was only patched. */
static bool is_lost(const cc_handover *handover)
{
    cc_rewrite then = rewrite_of(handover, cc_bytes_of(&handover->copy));
    cc_rewrite now = rewrite_of(handover, body_now(handover));
    return !cc_bytes_equal(then.after, now.after) && !cc_is_sound(&now) && cc_is_sound(&then);
}

void cc_check_body_kept(cc_handover *handover)
{
    cc_checked(CC_RULE_il_body_lifetime);
    if (is_lost(handover))
        report_lost(handover,
                    body_now(handover).size == 0 ? "has been unmapped"
                                                 : "has been freed or overwritten",
                    1);
}

static void check_address_reuse(const cc_handover *handover, cc_bytes body)
{
    uintptr_t address = (uintptr_t)handover->address;
    cc_lock_take(&addresses_lock);
    cc_method_id earlier = {cc_map_get(&module_at, address),
                            (mdMethodDef)cc_map_get(&token_at, address)};
    cc_map_put(&module_at, address, handover->method.module);
    cc_map_put(&token_at, address, handover->method.token);
    cc_lock_drop(&addresses_lock);
    if (earlier.module == 0 || cc_is_same_method(earlier, handover->method))
        return;
    cc_handover *other = cc_method_now(earlier).standing;
    if (other && other->address == handover->address &&
        !cc_bytes_equal(cc_bytes_of(&other->copy), body))
        report_lost(other, "now holds the body of another method", 2);
}

/* The runtime finds the clauses by rounding an address up, not an offset. */
static bool check_alignment(const cc_rewrite *rewrite)
{
    const uint8_t *start = rewrite->after.start;
    const unsigned with_sections = CC_IL_FAT_TAG | CC_IL_FAT_HAS_SECTIONS;
    if (!start || rewrite->after.size == 0 ||
        (*start & (CC_IL_FAT_TAG_MASK | CC_IL_FAT_HAS_SECTIONS)) != with_sections)
        return false;
    cc_checked(CC_RULE_il_body_alignment);
    unsigned excess = (unsigned)((uintptr_t)start % CC_IL_ALIGNMENT);
    cc_finding finding = cc_finding_about(rewrite, CC_RULE_il_body_alignment);
    finding.contained = rewrite->can_contain;
    if (excess != 0)
        cc_report(
            finding,
            "a body with exception clauses must be 4-byte aligned, but its address modulo 4 is %u",
            excess);
    return excess != 0;
}

static const cc_rule_entry *broken_rule(const cc_handover *handover, const cc_rewrite *rewrite,
                                        const cc_method_state *state)
{
    if (handover->from_allocator &&
        cc_check_block(handover->address, handover->method, rewrite->can_contain))
        return &cc_rules[CC_RULE_il_block_overrun];
    if (check_alignment(rewrite))
        return &cc_rules[CC_RULE_il_body_alignment];
    const cc_rule_entry *broken = cc_verify_rewrite(rewrite);
    if (!broken && cc_check_rewritten_twice(rewrite, state, handover->compiling))
        return &cc_rules[CC_RULE_il_rewritten_twice];
    return broken;
}

static void check_risks(const cc_handover *handover, cc_rewrite rewrite,
                        const cc_method_state *state, bool is_foreign)
{
    cc_checked(CC_RULE_il_body_allocator);
    if (is_foreign)
        cc_report(cc_finding_about(&rewrite, CC_RULE_il_body_allocator),
                  "the body is not in memory from IMethodMalloc::Alloc, and the runtime keeps its "
                  "address for as long as the module is loaded");
    if (state->standing)
        rewrite.before = cc_bytes_of(&state->standing->copy);
    if (!cc_bytes_equal(rewrite.before, rewrite.after))
        cc_check_earlier_code(&rewrite, &handover->past, !state->standing);
}

void cc_judge_body(cc_handover *handover)
{
    const uint8_t *given = handover->address;
    if (!handover->from_allocator)
        cc_check_body_kept(handover);
    bool is_kept = handover->address == given;
    if (is_kept)
        cc_copy_body(handover);
    cc_method_state state = cc_method_now(handover->method);
    cc_rewrite rewrite =
        rewrite_of(handover, is_kept ? body_now(handover) : cc_bytes_of(&handover->copy));
    check_address_reuse(handover, rewrite.after);
    if (cc_check_pinvoke(&rewrite))
        return;

    const cc_rule_entry *broken = broken_rule(handover, &rewrite, &state);
    if (!broken) {
        bool is_foreign = is_kept && !handover->from_allocator && given != state.original.start;
        check_risks(handover, rewrite, &state, is_foreign);
        make_standing(handover);
    } else if (rewrite.can_contain) {
        give_runtime(handover->method,
                     state.standing ? state.standing->address : state.original.start);
        cc_log_rejection(handover->method, broken);
    }
}

static cc_handover *take_unjudged(cc_method_id method)
{
    const cc_handover *known = cc_method_now(method).standing;
    if (!known)
        return NULL;
    cc_handover *standing = cc_method_lock(method)->standing;
    bool is_due = standing && !standing->references_judged;
    if (is_due)
        standing->references_judged = true;
    cc_methods_unlock();
    return is_due ? standing : NULL;
}

void cc_judge_references(cc_method_id method, bool is_needed)
{
    for (cc_handover *judged; (judged = take_unjudged(method));) {
        cc_rewrite rewrite = rewrite_of(judged, body_now(judged));
        const uint8_t *fallback =
            judged->fallback ? judged->fallback->address : rewrite.before.start;
        rewrite.can_contain = is_needed && fallback;
        const cc_rule_entry *broken = cc_check_references(&rewrite);
        if (!broken)
            return;
        cc_log_rejection(method, broken);
        cc_method_state *state = cc_method_lock(method);
        bool is_current = state->standing == judged;
        if (is_current)
            state->standing = rewrite.can_contain ? judged->fallback : NULL;
        cc_methods_unlock();
        if (is_current && rewrite.can_contain)
            give_runtime(method, fallback);
    }
}

static void forget(void)
{
    cc_map_free(&module_at);
    cc_map_free(&token_at);
}

CC_REGISTER_PART(forget)
