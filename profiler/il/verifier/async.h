/* What the verifier's passes need to know of runtime-async methods. */
#pragma once

#include "il/verifier/checker.h"

/* Sets the checker's `is_async`, `hides_task` and `result`. */
void cc_il_read_result(cc_il_checker *checker, const cc_il_row *method);
/* Whether the token is that of Task or ValueTask, generic or not. */
bool cc_il_is_task(const cc_il_tables *tables, uint32_t token);
/* For a defect, or null: in a runtime-async method, says what the body returns. `expects_task` if
 * the defect is what comes of believing the declared result. */
void cc_il_explain_result(const cc_il_checker *checker, cc_il_defect *defect, bool expects_task);
/* For each step: awaits, and the instructions that a runtime-async method cannot have. */
void cc_il_check_async(const cc_il_checker *checker, const cc_il_step *step, bool is_in_handler);
