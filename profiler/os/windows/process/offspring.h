/* The processes that this one starts. Windows preloads nothing, so we load a DLL into each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* From now on, each child loads the calling DLL before its program's entry point runs. */
void cc_pass_library_to_children(void);
/* Tells, once, of each such child that has ended. */
void cc_each_ended_child(void (*visit)(uint32_t process, uint32_t code));

/* Runs what follows the first word of this process's command line, as it stands, and waits for it.
 * It cannot outlive this process, which no Ctrl-C ends. False if it does not start, with the cause
 * in errno. */
bool cc_run_rest_of_command(bool passes_ctrl_c, uint32_t *code);
