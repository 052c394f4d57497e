/* The life rule about structured exceptions that leave the subject. */
#include <inttypes.h>
#include <stdio.h>

#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/rules/life_exception.h"
#include "os/exceptions.h"
#include "os/windows/loading/unresolved.h"
#include "os/windows/process/last_moments.h"

#define ACCESS_VIOLATION 0xC0000005U

static void count_return(cc_call *callback)
{
    (void)callback;
    cc_checked(CC_RULE_life_structured_exception);
}

static void report_exception(uint32_t code)
{
    /* An overflow leaves no room for a report. The witness tells of it. */
    if (code == CC_CXX_EXCEPTION || code == CC_STACK_OVERFLOW)
        return;
    if (code == CC_UNRESOLVED_CALL) /* load_windows.c has it */
        return;
    /* The runtime swallows what Shutdown raises. A fault there is a crash all the same. */
    const cc_call *call = cc_this_thread()->innermost;
    bool is_harmless = call && call->activity == CC_ON_Shutdown && !cc_is_fault(code);
    char what[64];
    (void)snprintf(what, sizeof what, "%s 0x%08" PRIX32 " was raised",
                   code == ACCESS_VIOLATION ? "the access violation" : "the structured exception",
                   code);
    cc_report_escape(
        (cc_finding){CC_RULE_life_structured_exception, .detail = code, .harmless = is_harmless},
        what);
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, count_return, CC_EVERY_CALL},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers,
                 .exception_escaping = report_exception)
