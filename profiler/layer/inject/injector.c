#include "layer/inject/injector.h"

#include <stdio.h>
#include <stdlib.h>

#include "layer/core/part.h"
#include "log/events.h"
#include "os/environment.h"

enum {
    LONGEST_VARIABLE = 512
};

cc_injector *cc_injectors;

void cc_add_injector(cc_injector *injector)
{
    cc_injector **place = &cc_injectors;
    while (*place && strcmp((*place)->kind, injector->kind) < 0)
        place = &(*place)->next;
    injector->next = *place;
    *place = injector;
}

const char *cc_plan_text(const char *name)
{
    char variable[LONGEST_VARIABLE];
    (void)snprintf(variable, sizeof variable, "CORCHECK_INJECT_%s", name);
    const char *value = cc_variable(variable);
    return value ? value : "";
}

uint64_t cc_plan_number(const char *name)
{
    return strtoull(cc_plan_text(name), NULL, 0);
}

bool cc_plan_activity(const char *argument, bool is_api, cc_activity *found)
{
    const char *name = cc_plan_text(argument);
    for (cc_activity each = 0; each < CC_METHOD_COUNT; each++) {
        if (cc_methods[each].is_api == is_api && strcmp(cc_bare_name(each), name) == 0) {
            *found = each;
            return true;
        }
    }
    return false;
}

static void follow_plan(void)
{
    const char *kind = cc_variable("CORCHECK_INJECT");
    if (!kind)
        return;
    cc_inject_counters_start();
    const cc_injector *injector = cc_injectors;
    while (injector && strcmp(injector->kind, kind) != 0)
        injector = injector->next;
    if (injector && (!injector->start || injector->start()))
        cc_active_injection = injector->at;
    else
        cc_log_ProfilerError("the layer cannot follow the plan in CORCHECK_INJECT");
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = follow_plan)
