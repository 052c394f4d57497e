/* The layer's share of app.hang: a server that is killed inside a callback was deadlocked only if
 * it had been there for long. The harness decides that, from the time that is noted here. */
#include "layer/core/part.h"
#include "layer/core/thread.h"

static void note_start(cc_call *callback)
{
    (void)callback;
    cc_counter *checks = cc_counter_for(CC_METHOD_COUNT + CC_RULE_app_hang);
    checks->calls++;
    checks->nanoseconds = cc_rough_nanoseconds();
}

static const cc_observer observers[] = {
    {CC_CHECK_CALLBACK, note_start, CC_EVERY_CALL},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
