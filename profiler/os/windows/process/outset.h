/* What a Windows process was started with. */
#pragma once

#include <stdbool.h>

/* Each as NAME=VALUE. */
void cc_each_variable(void (*visit)(const char *variable));
void cc_remove_variable(const char *name);

/* Whether the program has the runtime linked in, as a single-file app does. */
bool cc_program_is_runtime(void);

/* The harness's name for a process that it has started, which Wine knows by another ID. */
#define CC_STARTED_AS "CORCHECK_STARTED_AS"

/* Loads corcheck_witness.dll if the harness has named it, and ends the program if that fails. */
void cc_admit_witness(void);
