/* What stage.c, the profiler's shell, shares with the cases in C++. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Called in each of the callbacks that the stage has, by its name. */
void on_callback(const char *name);

void suspend_runtime(void);
void resume_runtime(void);
void force_gc(void);
/* Asks for a method that exists, or for one that causes a ReJITError. */
void request_rejit(int of_no_method);

/* Called by the stage with nothing after it, so the release is a jump. */
extern void *to_unlock_last;

#ifdef __cplusplus
}
#endif
