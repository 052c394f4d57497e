/* Judges every request that fails, by the rows of api/refusals.api. The proof that a call was not
 * allowed is the runtime's own refusal, which profilers seldom look at. */
#include <stdlib.h>

#include "layer/core/part.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/rules/call/attempts.h"
#include "layer/rules/call/circumstances.h"
#include "layer/rules/call/table.h"
#include "layer/rules/call/wording.h"

static bool fits(const cc_refusal *row, const cc_call *request)
{
    const HRESULT *each = row->results;
    while (*each != 0 && *each != cc_result_of(request))
        each++;
    return (*each != 0 || each == row->results) && (!row->applies || row->applies(request));
}

/* Two methods, causes or places behind one call site are as many findings. */
static uint64_t detail_of(const cc_call *request, const cc_refusal *row, size_t index)
{
    const cc_call *callback = cc_current_callback();
    bool is_about_place =
        row->rule == CC_RULE_call_context || row->rule == CC_RULE_call_object_access;
    uint64_t place = is_about_place && callback ? callback->activity : 0;
    return ((place * CC_METHOD_COUNT + request->activity) << 8 | index) << 32 |
           (uint32_t)cc_result_of(request);
}

static void report(const cc_call *request, const cc_refusal *row, size_t index)
{
    bool is_error = cc_rules[row->rule].is_error &&
                    (row->harm == CC_HARM_ERROR ||
                     (row->harm == CC_HARM_IF_ACTION && cc_method_of(request)->is_action));
    /* A profiler that is on its way out has no feature left to lose. */
    bool excused = is_error && cc_subject_is_leaving();
    char storage[512];
    cc_buffer message = cc_buffer_over(storage, sizeof storage);
    cc_buffer_printf(&message, "%s failed with ",
                     row->bare ? cc_bare_name(request->activity) : cc_call_name(request));
    cc_append_failure(&message, cc_result_of(request));
    cc_buffer_puts(&message, ": ");
    cc_append_explanation(&message, request, row->text);
    cc_finding_number finding =
        cc_report_for_now((cc_finding){row->rule, request, .detail = detail_of(request, row, index),
                                       .harmless = !is_error && cc_rules[row->rule].is_error,
                                       .excused = excused, .scope = cc_method_of(request)->goal},
                          "%s", cc_buffer_text(&message));
    cc_buffer_free(&message);

    if (excused)
        return;
    if (is_error && cc_layer_settings.abort_on_finding)
        abort();
    if (is_error || row->rule == CC_RULE_call_not_yet)
        cc_await_success(request, finding, is_error ? CC_AMENDS_OVERCOME : CC_AMENDS_WITHDRAW);
}

static void count_checks(const cc_call *request, const cc_refusal_list *list)
{
    for (const cc_rule *each = list->rules; *each != CC_RULE_COUNT; each++) {
        if (*each != CC_RULE_call_main_only &&
            (*each != CC_RULE_call_after_attach || cc_is_attached()))
            cc_checked(*each);
    }
    /* Keeping to the other methods is how such a profiler obeys the rule. */
    if (cc_is_info_call(request) && cc_is_notification_only())
        cc_checked(CC_RULE_call_main_only);
}

static void judge_result(cc_call *request)
{
    const cc_refusal_list *list = &cc_refusals[request->activity];
    count_checks(request, list);
    if (SUCCEEDED(cc_result_of(request)))
        return;
    size_t index = 0;
    while (!fits(list->rows[index], request))
        index++;
    if (list->rows[index]->harm != CC_HARM_NONE)
        report(request, list->rows[index], index);
}

static bool can_fail(cc_activity activity)
{
    return cc_refusals[activity].rows;
}

static const cc_observer observers[] = {
    {CC_CHECK_RESULT, judge_result, CC_WHERE(can_fail)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
