#include "layer/core/aftermath.h"

#include "layer/core/access.h"
#include "layer/core/thread.h"

enum {
    VALUES_KEPT = 8
};

/* What an output of a refused call held, and still holds. Its low half tells it well enough. */
typedef struct stale_value {
    uint32_t value;
    cc_rule rule;
} stale_value;

static CC_THREAD_LOCAL struct {
    uint64_t occasion;
    const char *rule;      /* of the latest containment on that occasion */
    const char *junk_rule; /* of one that left values which the layer does not know */
    stale_value stale[VALUES_KEPT];
    size_t stale_count;
} recent;
/* A token that was never set may be kept, and go into any later body. */
static CC_THREAD_LOCAL const char *token_rule;

/* When the callback in progress began; 0 on a thread of the subject's own. */
static uint64_t this_occasion(void)
{
    const cc_call *callback = cc_current_callback();
    return callback ? callback->started : 0;
}

static void note_outputs(cc_rule rule, const cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        uintptr_t output = request->arguments[i];
        uint32_t value;
        if (!method->parameters[i].is_output || output == 0 || !cc_can_access(output, false) ||
            !cc_can_access(output + sizeof value - 1, false))
            continue;
        memcpy(&value, (const void *)output, sizeof value);
        recent.stale[recent.stale_count++ % VALUES_KEPT] = (stale_value){value, rule};
        recent.rule = cc_rules[rule].id;
        if (method->interface == CC_WRAPPED_EMIT || method->interface == CC_WRAPPED_ASSEMBLY_EMIT)
            token_rule = recent.rule;
    }
}

void cc_note_misleading(cc_rule rule, const cc_call *request)
{
    if (recent.occasion != this_occasion())
        memset(&recent, 0, sizeof recent);
    recent.occasion = this_occasion();
    if (request)
        note_outputs(rule, request);
    else
        recent.rule = recent.junk_rule = cc_rules[rule].id;
}

static const char *source_of_arguments(const cc_call *request)
{
    for (size_t age = 1; age <= recent.stale_count && age <= VALUES_KEPT; age++) {
        stale_value each = recent.stale[(recent.stale_count - age) % VALUES_KEPT];
        for (int i = 0; i < cc_method_of(request)->parameter_count; i++) {
            if ((uint32_t)request->arguments[i] == each.value)
                return cc_rules[each.rule].id;
        }
    }
    return recent.junk_rule;
}

const char *cc_misled_by(const cc_call *call, bool is_about_a_body)
{
    const char *rule = NULL;
    if (recent.occasion == this_occasion())
        rule = call && cc_method_of(call)->is_api ? source_of_arguments(call) : recent.rule;
    rule = !rule && is_about_a_body ? token_rule : rule;
    return rule ? rule : "";
}
