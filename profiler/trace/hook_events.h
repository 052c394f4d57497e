/* The events of enter, leave and tailcall hooks. */
#pragma once

#include "trace/format.h"
#include "trace/reader.h"

/* Which hook an event comes from, in any of the four registrations; CC_WORD_RECORD for none. */
cc_word_tag cc_hook_of(cc_event_id event);

/* Whether it is the hook event of a function that the user did not choose. */
bool cc_is_hidden_event(const cc_trace *trace, const cc_event *event);
