/* The C++ half of a fault in mem.c. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The first call constructs a static logger, which is destroyed at exit. */
void cc_log_to_singleton(void);

#ifdef __cplusplus
}
#endif
