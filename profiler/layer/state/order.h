/* Tells ThreadSanitizer which of the subject's callbacks the runtime keeps in order. */
#pragma once

#include <stdbool.h>

bool cc_has_thread_sanitizer(void);

/* A direct hook has no observers, so its checked call must say these. */
void cc_order_before_direct_hook(void);
void cc_order_after_direct_hook(void);
