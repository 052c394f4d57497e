/* Describes every thread of a hung process. They are all stopped first, and never run again. */
#pragma once

/* For the deputy's rounds. The harness asks just before it kills the process. */
void cc_roll_call_if_asked(void);
/* For a process that is ending by itself, between cc_portrait_begin and its end. */
void cc_roll_call(void);
