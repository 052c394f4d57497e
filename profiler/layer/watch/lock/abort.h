/* The end of a deadlocked process. */
#pragma once

/* As abort(), but none of the subject's code runs, since that might need one of the locks. */
_Noreturn void cc_abort_past_handlers(void);
