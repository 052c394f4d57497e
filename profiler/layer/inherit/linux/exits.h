/* The two points in exit() that the witness needs. */
#pragma once

/* From now on, has cc_death_note_exit called among the exit handlers. */
void cc_exits_watch(void);
/* Tells of a call of exit(). */
void cc_exits_begin(int status);
