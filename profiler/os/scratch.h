/* A temporary file with no name, which goes when it is closed or the process dies. On failure
 * these functions leave the cause in errno. */
#pragma once

#include "os/file.h"

/* TMPDIR, or the system's usual place. */
const char *cc_scratch_directory(void);
cc_file cc_scratch_create(void);
bool cc_scratch_write(cc_file file, uint64_t offset, const void *bytes, size_t size);
/* Leaves the bytes alone that lie past the file's end. */
bool cc_scratch_read(cc_file file, uint64_t offset, void *bytes, size_t size);
