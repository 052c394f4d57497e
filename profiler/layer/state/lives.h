/* Follows the births and deaths of IDs, through the arguments of callbacks and the outputs of
 * API calls. An ID that the runtime hands over is alive, whatever was at its address before. */
#pragma once

#include "layer/core/call.h"
#include "layer/state/id_table.h"

/* Before a callback reaches the subject. */
void cc_lives_note_arguments(const cc_call *callback);
/* After an API call has returned. */
void cc_lives_note_outputs(const cc_call *request);
/* A function that was only listed may be dead, so it is asked about once the subject has done so.
 */
void cc_lives_note_uses(const cc_call *request);
/* After a callback has returned; before an API call is forwarded. */
void cc_lives_note_deaths(const cc_call *call);
/* For a module that was loaded before the attach. */
void cc_lives_note_found_module(const cc_call *callback, ModuleID module);
void cc_lives_forget_all(void);

cc_moment cc_moment_of(const cc_call *call);
/* Appends a line: "`what` in ModuleLoadFinished, on t1, at 12 ms". */
void cc_append_moment(cc_buffer *history, const char *what, cc_moment moment);
