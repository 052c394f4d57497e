/* Traces for tests. A process writes only one, so each is written by a child. */
#pragma once

#include "trace/reader.h"
#include "trace/render/views.h"

typedef bool view_function(const cc_trace *trace, FILE *out);

/* Runs `script` in a child that has the trace open, and returns the child's wait status. */
int record(void (*script)(void));
/* Where the last recording is. The file and its directory are removed at exit. */
const char *recording_path(void);

/* The caller frees what these return. */
cc_buffer read_file(const char *path);
cc_buffer render(view_function *view, const char *path);

void assert_shows(view_function *view, const char *expected);

/* For scripts. */
void run_on_new_thread(void (*script)(void));

/* Fails the test unless each of the `lines` occurs somewhere in `text`. */
void assert_holds_each_line(const char *text, const char *lines);
