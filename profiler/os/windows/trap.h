/* A vectored handler that is added later goes in front of the trap. */
#pragma once

#include "os/trap.h"

/* Call it after each that is added. */
void cc_trap_go_first(void);
