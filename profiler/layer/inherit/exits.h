/* The two points in exit() that the witness needs. */
#pragma once

/* From now on, has cc_death_note_exit called among the exit handlers. */
void cc_exits_watch(void);
/* Tells of a call of exit(). */
void cc_exits_begin(int status);

/* Each is called once every other library's destructors have run, in this order. */
void cc_linger_if_wished(void);
void cc_death_at_last_moment(void);
