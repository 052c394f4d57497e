/* Findings. The first of a kind is written to the trace in full, and repeats are counted. */
#pragma once

#include "layer/core/call.h"
#include "layer/core/origin.h"
#include "os/stacks/stacks.h"

/* A further stack that a finding shows, under a title such as "freed at". */
typedef struct cc_related {
    const char *title; /* null ends a list */
    cc_stack stack;
} cc_related;

#define CC_RELATED(...) .related = ((const cc_related[]){__VA_ARGS__, {0}})

typedef struct cc_finding {
    cc_rule rule;
    const cc_call *call; /* that broke the rule, if any */
    uintptr_t site;      /* the subject's code, if it is not the call's site */
    uint64_t detail;     /* tells apart findings of one rule at one site */
    FunctionID function; /* that it concerns, if that is not the callback's */
    ModuleID module; /* with `method`, the definition that it concerns, in place of a function */
    mdMethodDef method;
    const char *history; /* lines */
    bool contained;      /* the layer has prevented or undone the damage */
    bool harmless;       /* only a warning, though the rule's other findings may be errors */
    bool excused;        /* this repeat does no harm; the finding is a warning if none does */
    bool unwind;         /* the stack now leads through the subject's code at fault */
    cc_stack stack;      /* in place of `site` and `unwind`; another stack is another finding */
    const cc_related *related;
    bool of_no_callback; /* the callback in progress, if any, has nothing to do with it */
    bool of_no_method;   /* the runtime cannot be asked now which method the callback is about */
    cc_origin origin;    /* the earlier call that is at fault, whose stack is shown */
    uint64_t culprit; /* the ID, block or thread at fault; findings that share one are one cause */
    uint64_t scope;   /* shared with the findings that the catalogue says it can lead to */
    bool pressing;    /* it is not minor, although its rule is */
    bool misleads;    /* containing it has left the subject with values that mean nothing */
} cc_finding;

typedef uint32_t cc_finding_number;

/* Call these inside cc_work_begin; or anywhere but under a lock, with `of_no_callback`. */
void cc_report(cc_finding finding, const char *format, ...)
    __attribute__((format(CC_PRINTF, 2, 3)));
/* Reports something that is wrong only if it lasts, such as a suspension that is never resumed. The
 * process may not live to report it later, so the finding stands until it is withdrawn. */
cc_finding_number cc_report_for_now(cc_finding finding, const char *format, ...)
    __attribute__((format(CC_PRINTF, 2, 3)));
void cc_withdraw(cc_finding_number number);
/* Says that a later success made up for so many of the finding's repeats. It is only a warning
 * while that holds for all of them. */
void cc_overcome(cc_finding_number number, uint64_t repeats);

/* Reports, and keeps the call from the runtime, which would crash or corrupt memory. The subject
 * gets E_INVALIDARG. */
void cc_refuse_call(cc_call *call, cc_finding finding, const char *format, ...)
    __attribute__((format(CC_PRINTF, 3, 4)));

/* A `culprit` for a value. Two kinds of callback that misuse one value are taken for two bugs. */
uint64_t cc_misused_here(uint64_t value);

/* Tells the user what a family of rules could not see. `count` is how many of them, or 0. */
void cc_say_unwatched(const char *family, const char *what, size_t count);

/* Appends "library+0x12". */
void cc_append_site(cc_buffer *out, uintptr_t address);
