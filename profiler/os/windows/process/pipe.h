/* The server's end of a named pipe, and a program's own input and output, as bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "os/file.h"

/* A new instance of \\.\pipe\NAME, for one client of this machine, or CC_NO_FILE. */
cc_file cc_pipe_create(const char *name);
/* Returns once it has had a client, which may have gone again. */
void cc_pipe_await_client(cc_file pipe);

cc_file cc_standard_input(void);
cc_file cc_standard_output(void);

/* Returns how many bytes came, which is fewer than `size` only if the other end has closed. */
size_t cc_pipe_read(cc_file pipe, void *bytes, size_t size);
bool cc_pipe_write(cc_file pipe, const void *bytes, size_t size);
