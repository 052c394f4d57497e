/* Writes the process's trace.
 *
 * Each thread stores into a chunk of its own, mapped from the file, so writing takes no lock and
 * a crash loses nothing. If no trace is open, or recording has stopped, nothing is written. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "os/clock.h"
#include "trace/counters.h"
#include "trace/event_id.h"
#include "trace/format.h"

/* Creates the trace at `path`, or at `path`.pidN if another process was there first. */
bool cc_trace_open(const char *path);
/* Stamps every event with the time. Call it before the first event is written. */
void cc_trace_keep_time(cc_clock clock);
/* Null unless the trace is timed. */
const cc_clock *cc_trace_clock(void);
/* Recording stops rather than let the file grow past `size`. */
void cc_trace_limit(uint64_t size);
/* Marks the trace as finished. Threads that are still running may go on writing. */
void cc_trace_finish(void);
/* For a profiler that is attached again. */
void cc_trace_resume(void);
/* Leaves nothing of the trace in the process. No other thread may write, or be ending, any more. */
void cc_trace_close(void);
/* Stops recording, and marks the trace as incomplete because of the errno value `cause`. */
void cc_trace_stop(int cause);

/* For a profiler that attaches: keeps CC_MAIN_THREAD for the process's first thread. Call it before
 * anything is written. */
void cc_trace_await_main_thread(void);
/* The calling thread's number in the trace. */
uint32_t cc_trace_thread(void);
/* Says which callback the calling thread is in, and returns the one that it was in before. */
uint32_t cc_trace_set_in_progress(uint32_t event);

void cc_trace_write(cc_event_id event, const cc_buffer *fields);
void cc_trace_write_call(cc_word_tag tag, uint32_t symbol);

/* Zeroed counters that last as long as the process; outside the trace if that has no room.
 * Null if memory ran out. Their symbols come from cc_trace_new_symbols. */
cc_counter_block *cc_trace_counters(uint32_t first_symbol, uint32_t count);
/* Says what the counter with `meaning.symbol` counts. Another call adds another meaning. */
void cc_trace_explain_counter(cc_counter_meaning meaning);

/* A symbol can be used at once, and named later or never. 0 if there are no more. */
uint32_t cc_trace_new_symbol(void);
/* The first of `count` consecutive symbols. */
uint32_t cc_trace_new_symbols(uint32_t count);
/* `app` says that it is the app's own, not the framework's. The last name given stands. */
void cc_trace_name(uint32_t symbol, bool app, const cc_buffer *text);
/* Says that every hooked function will be given its roles, if it has any. */
void cc_trace_promise_roles(void);
/* `roles` are bits from trace/roles.h. */
void cc_trace_give_roles(uint32_t symbol, uint32_t roles);
/* Says that the ThreadID with this symbol is the calling thread. */
void cc_trace_bind_thread(uint32_t symbol);
