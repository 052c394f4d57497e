#include "layer/rules/il/twice.h"

#include "il/decode.h"
#include "il/defect.h"
#include "il/repeat.h"
#include "layer/core/thread.h"
#include "layer/state/metadata/thunks.h"

static bool repeats(const cc_bytes versions[3], bool same_callees)
{
    cc_il_body bodies[3] = {0};
    cc_il_error error;
    bool decoded = true;
    for (size_t i = 0; i < CC_LENGTH(bodies); i++)
        decoded = decoded && cc_il_decode(versions[i].start, versions[i].size, &bodies[i], &error);
    bool found = decoded && cc_il_repeats_rewrite(&bodies[0], &bodies[1], &bodies[2], same_callees);
    for (size_t i = 0; i < CC_LENGTH(bodies); i++)
        cc_il_body_free(&bodies[i]);
    return found;
}

bool cc_check_rewritten_twice(const cc_rewrite *rewrite, const cc_method_state *state,
                              FunctionID compiling)
{
    static const char *const occasions[] = {
        "",
        " when it was compiled again, at tier-up or for on-stack replacement",
        " when another instantiation was compiled",
        " under another FunctionID; a method that returns a task can have two",
    };
    cc_checked(CC_RULE_il_rewritten_twice);
    const cc_handover *first = state->standing;
    if (!first || !state->read_back)
        return false;
    /* Two compilations run the same code of the subject's, though it may define new tokens each
     * time. Elsewhere it may be another feature, which is free to build on the first. */
    size_t occasion = !compiling || !first->compiling ? 0 : compiling == first->compiling ? 1 : 2;
    cc_rewrite second = *rewrite;
    second.before = cc_bytes_of(&first->copy);
    if (!repeats((cc_bytes[]){state->original, second.before, second.after}, occasion == 0))
        return false;
    if (occasion == 2 && cc_has_two_functions(rewrite->method))
        occasion = 3;

    cc_buffer history = {0};
    cc_append_moment(&history, "first rewritten", first->moment);
    cc_append_listings(&history, &second, CC_IL_NOWHERE);
    cc_finding finding = cc_finding_about(rewrite, CC_RULE_il_rewritten_twice);
    finding.detail = occasion;
    finding.history = cc_buffer_text(&history);
    finding.contained = true;
    cc_report(finding, "the method's instrumented body was instrumented again%s",
              occasions[occasion]);
    cc_buffer_free(&history);
    return true;
}
