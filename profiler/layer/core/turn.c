#include "layer/core/turn.h"

#include "layer/core/border.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"

static uint64_t time_in(const cc_call *callback)
{
    return cc_nanoseconds() - callback->started - callback->measuring_time;
}

static uint64_t subjects_time_in(cc_call *callback)
{
    cc_stopwatch_set(&cc_this_thread()->stopwatch, callback, true);
    return callback->subjects_time + callback->unsettled_time;
}

/* Settling may shrink what had accrued before. */
static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

bool cc_turn_begin(cc_turn *turn)
{
    cc_thread *thread = cc_current_thread;
    cc_call *callback = thread && !thread->working ? thread->innermost : NULL;
    if (!callback || cc_method_of(callback)->is_api)
        return false;
    cc_turn *outer = callback->handed.turn;
    if (turn->inner == (outer ? outer->inner : cc_inner_at(callback->site)))
        return false;
    cc_cross(CC_CALLBACK_CHANGES_HANDS, callback);
    turn->callback = callback;
    turn->outer = outer;
    callback->handed.turn = turn;
    turn->subjects_time_before = subjects_time_in(callback);
    turn->began = time_in(callback);
    return true;
}

void cc_turn_end(cc_turn *turn)
{
    cc_call *callback = turn->callback;
    uint64_t time = less(time_in(callback), turn->began);
    uint64_t subjects_time = less(subjects_time_in(callback), turn->subjects_time_before);
    cc_cross(CC_CALLBACK_CHANGES_HANDS, callback);
    cc_charge(turn->inner, CC_SHARE_TURN, callback->activity, less(time, turn->nested_time));
    uint64_t own = less(subjects_time, turn->nested_subjects_time);
    cc_visit visit;
    if (own > 0 && cc_work_begin(&visit)) {
        CC_TELL_PARTS(turn_took, callback, turn->function, own);
        cc_work_end(visit);
    }
    callback->handed.turn = turn->outer;
    callback->handed.time += turn->outer ? 0 : time;
    if (turn->outer) {
        turn->outer->nested_time += time;
        turn->outer->nested_subjects_time += subjects_time;
    }
}

cc_turn *cc_current_turn(void)
{
    const cc_call *callback = cc_current_thread ? cc_current_callback() : NULL;
    return callback ? callback->handed.turn : NULL;
}

void cc_charge_if_inners(const cc_call *callback)
{
    cc_inner *inner = cc_inner_at(callback->site);
    if (inner)
        cc_charge(inner, CC_SHARE_DIRECT, callback->activity,
                  less(time_in(callback), callback->handed.time));
}
