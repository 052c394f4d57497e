/* Each fills with junk the registers that carry nothing into its hook, then makes the checked call.
 */
#pragma once

void cc_junk_enter(void);
void cc_junk_leave(void);
void cc_junk_tailcall(void);
