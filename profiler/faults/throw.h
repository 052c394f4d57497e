/* The one fault that C cannot commit. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Throws a C++ exception, and catches it again only if `guarded`. */
void cc_look_up_missing_entry(bool guarded);

#ifdef __cplusplus
}
#endif
