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
void ask_about_module(void);
void ask_about_thread(void);
/* From another thread, which only Windows allows. */
void walk_main_thread(void (*each_frame)(void));

/* Called by the stage with nothing after it, so the release is a jump. */
extern int (*unlock_last)(void *lock);
extern void *to_unlock_last;

#ifdef __cplusplus
}
#endif
