#include "layer/state/version.h"

#include "layer/core/part.h"
#include "log/visit.h"

static CC_LASTING uint16_t major;

unsigned cc_runtime_major(void)
{
    return major;
}

/* The runtime answers this only in a callback. */
static void ask_for_version(cc_call *initialize)
{
    if (!initialize->withheld)
        CC_CALL(cc_info(), GetRuntimeInformation, NULL, NULL, &major, NULL, NULL, NULL, 0, NULL,
                NULL);
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, ask_for_version, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
