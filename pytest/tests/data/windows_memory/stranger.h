/* A third party's profiler that imports the shared C runtime, as MSVC's /MD does. Where it calls
 * HeapAlloc itself, it is like one with a static C runtime. */
#pragma once

/* Each build has these. `how` is the value of STRANGER. */
void on_initialize(const char *how);
void on_exception(const char *how);

/* What GetHandleFromThread gives for the calling thread. */
void *runtimes_handle_of_thread(void);
