/* Gives Windows functions that do nothing, and takes them back; for the faults that forget to.
 * There is one of each. */
#pragma once

void cc_idle_exception_handler_add(void);
void cc_idle_exception_handler_remove(void);

/* The calling thread gets a value, so that the callback is due when it ends. */
void cc_idle_fiber_callback_add(void);
void cc_idle_fiber_callback_remove(void);

/* It fires once an hour. */
void cc_idle_timer_start(void);
void cc_idle_timer_close(void);
