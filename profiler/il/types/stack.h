/* The typed stack at one instruction, and the taking of values from it. */
#pragma once

#include "il/types/declared.h"
#include "il/types/fit.h"

/* A stack is its top slot, or null. Slots never change, so paths share those that they keep. */
typedef struct cc_il_slot {
    const cc_il_form *form;
    const cc_il_step *source; /* that made the value, on one of its paths; null if not known */
    const cc_il_step *copier; /* the last `dup` of it, or null */
    const struct cc_il_slot *below;
} cc_il_slot;

typedef struct cc_il_typer {
    cc_il_pool pool;
    cc_il_frame frame;
    const cc_il_step *step;
    const cc_il_slot *stack;
    /* Types settle only when every path has been seen. Until then a misfit is only suspected. */
    bool settled, suspects;
    const bool *written; /* by local: whether anything stores to it; null until it is needed */
    struct cc_il_perishables *perishables; /* null unless the method is async, and awaits */
} cc_il_typer;

void cc_il_push_slot(cc_il_typer *t, cc_il_slot slot);
void cc_il_push(cc_il_typer *t, const cc_il_form *form);
/* Takes a value that is not used. Past what is known of the stack, values are unknown. */
cc_il_slot cc_il_drop(cc_il_typer *t);
/* Takes a value to be used. A mixed one is reported, and comes back unknown. */
cc_il_slot cc_il_pop(cc_il_typer *t);

enum {
    CC_IL_NO_NUMBER = -1
};

/* What an instruction wants of a value, for a message: "takes WANTED as ROLE NUMBER". */
typedef struct cc_il_need {
    const cc_il_form *form;
    const char *wording; /* in place of the form's name, or null */
    const char *role;    /* or null */
    int64_t number;      /* after the role, or CC_IL_NO_NUMBER */
    const char *advice;  /* in place of the usual for these two types, or null */
} cc_il_need;

/* Reports a misfit, and returns whether the value fits. */
bool cc_il_check_value(cc_il_typer *t, cc_il_slot got, cc_il_need need, cc_il_use use);
/* Pops a value, and checks it as for a store. */
void cc_il_take_value(cc_il_typer *t, const cc_il_form *wanted, const char *role, int64_t number);
/* Pops an index, a count or a size. */
void cc_il_take_integer(cc_il_typer *t, const char *role);

/* Pops the value of a `ret`, and checks it. */
void cc_il_take_result(cc_il_typer *t);

cc_il_name cc_il_describe_form(const cc_il_checker *checker, const cc_il_form *form);
void cc_il_report_misfit(cc_il_typer *t, cc_il_fit fit, cc_il_slot got, cc_il_need need);
void cc_il_report_mixed(cc_il_typer *t, const cc_il_form *mixed);

/* Applies t->step to the stack. */
void cc_il_apply(cc_il_typer *t);
/* Its parts. Those that return a bool do nothing, and return false, for another instruction. */
bool cc_il_apply_arithmetic(cc_il_typer *t);
bool cc_il_apply_access(cc_il_typer *t, cc_il_opcode opcode);
void cc_il_apply_access_as(cc_il_typer *t, cc_il_opcode opcode, const cc_il_form *type);
void cc_il_apply_field(cc_il_typer *t, cc_il_opcode opcode);

/* Adds the only value on the stack to the report's `exits`, at a `ret` or a `leave`. */
void cc_il_note_exit(cc_il_typer *t, bool returned);
