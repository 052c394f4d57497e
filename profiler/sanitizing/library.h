#pragma once

#include <stdbool.h>

/* Whether this is a .NET process, with the sanitizers set up. */
extern bool cc_is_sanitized;
