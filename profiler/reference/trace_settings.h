#pragma once

/* Applies CORCHECK_TIME and CORCHECK_MAX_SIZE to a trace that is open and has no event yet. */
void cc_apply_trace_settings(void);
