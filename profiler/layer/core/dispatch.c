#include "layer/core/dispatch.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "layer/core/part.h"

cc_observer_function **cc_observers[CC_METHOD_COUNT][CC_STAGE_COUNT];

/* A stage ends where the next begins. */
static const cc_phase first_phase[CC_STAGE_COUNT + 1] = {
    [CC_STAGE_VALIDATE] = CC_CHECK_BLOCKS,
    [CC_STAGE_ACCEPT] = CC_CHECK_CONTENT,
    [CC_STAGE_ANSWER] = CC_ANSWER,
    [CC_STAGE_RESULT] = CC_NOTE_RESULT,
    [CC_STAGE_FILTER] = CC_FILTER,
    [CC_STAGE_BEFORE_SUBJECT] = CC_CATCH_UP,
    [CC_STAGE_SUBJECT_RETURNED] = CC_SUBJECT_RETURNED,
    [CC_STAGE_AFTER_SUBJECT] = CC_CHECK_EFFECTS,
    [CC_STAGE_COUNT] = CC_PHASE_COUNT,
};

/* The stage's observers, as cc_observer, in the order in which they run. */
static cc_buffer observers_in(cc_stage stage)
{
    cc_buffer found = {0};
    for (cc_phase phase = first_phase[stage]; phase < first_phase[stage + 1]; phase++) {
        for (const cc_part *part = cc_parts; part; part = part->next) {
            for (const cc_observer *each = part->observers; each && each->observe; each++) {
                if (each->phase == phase)
                    cc_buffer_append(&found, each, sizeof *each);
            }
        }
    }
    return found;
}

static bool wants(const cc_observer *observer, cc_activity activity)
{
    if (!observer->only)
        return !observer->wants || observer->wants(activity);
    const cc_activity *each = observer->only;
    while (*each != activity && *each != CC_METHOD_COUNT)
        each++;
    return *each == activity;
}

static bool make_list(cc_stage stage, cc_activity activity, const cc_buffer *observers)
{
    size_t most = CC_COUNT(observers, cc_observer), listed = 0;
    cc_observer_function **list = NULL;
    for (size_t i = 0; i < most; i++) {
        const cc_observer *observer = &CC_ITEMS(observers, cc_observer)[i];
        if (!wants(observer, activity))
            continue;
        list = list ? list : calloc(most - i + 1, sizeof *list);
        if (!list)
            return false;
        list[listed++] = observer->observe;
    }
    cc_observers[activity][stage] = list;
    return true;
}

bool cc_dispatch_start(void)
{
    bool made = true;
    for (cc_stage stage = 0; stage < CC_STAGE_COUNT && made; stage++) {
        bool is_for_requests = stage < CC_STAGE_FILTER;
        cc_buffer observers = observers_in(stage);
        made = !observers.failed;
        for (cc_activity activity = 0; activity < CC_METHOD_COUNT && made; activity++) {
            if (cc_methods[activity].is_api == is_for_requests)
                made = make_list(stage, activity, &observers);
        }
        cc_buffer_free(&observers);
    }
    return made;
}
