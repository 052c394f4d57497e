/* What the shutdown injector needs of each system. */
#pragma once

/* Has the subject's locks reported: the first before one is taken, the second after a release. */
void cc_watch_locks_for_shutdown(void);
void cc_shutdown_sees_lock(void);
void cc_shutdown_sees_unlock(void);

/* Call it as Shutdown returns. `work` runs as late in the exit as other threads still do. */
void cc_at_last_moment_of_threads(void (*work)(void));
