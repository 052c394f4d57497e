/* What injection does to the registers of a direct hook. */
#pragma once

/* Each fills with junk the registers that carry nothing into its hook, then makes the checked
 * call. */
void cc_junk_enter(void);
void cc_junk_leave(void);
void cc_junk_tailcall(void);

/* The opposite, for work that must not show: it leaves the vector argument registers alone. */
void cc_call_keeping_vectors(void (*work)(void *), void *argument);
