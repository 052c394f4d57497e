/* The C++ part of a fault in signal_handlers.c. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Its first call initialises a static variable, under the C++ runtime's guard. */
int cc_cached_process_id(void);

#ifdef __cplusplus
}
#endif
