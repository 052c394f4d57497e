/* What the shutdown injector needs of each system. */
#pragma once

/* For the subject's own locks. Call it once. */
void cc_call_around_locks(void (*before_each_lock)(void), void (*after_each_unlock)(void));

/* Call it as Shutdown returns. `work` runs as late in the exit as other threads still do. */
void cc_at_last_moment_of_threads(void (*work)(void));
