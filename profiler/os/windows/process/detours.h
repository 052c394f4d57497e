/* Stands in front of a system call, for every caller in the process: ntdll's own calls use no
 * import that could be changed. Call it while no other thread can be making that call. */
#pragma once

#include "os/loader.h"

/* `original` is set first. False if ntdll has no such call, or something else has changed it. */
bool cc_detour_system_call(const char *name, cc_function *replacement, cc_function **original);
