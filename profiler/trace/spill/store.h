/* Storage of any size that takes at most 2 MiB of memory. The rest waits in a temporary file,
 * which a small store never creates.
 *
 * A failure is sticky, as a buffer's is: later reads give zeros. A zeroed struct is empty. */
#pragma once

#include "os/file.h"

typedef struct cc_store {
    uint64_t size; /* bytes given out */
    struct cc_store_page **pages;
    cc_file file;
    uint64_t file_size; /* 0 until there is a file */
    bool failed;
} cc_store;

/* Returns the offset of `size` more bytes, to be written before they are read. */
uint64_t cc_store_take(cc_store *store, uint64_t size);
void cc_store_write(cc_store *store, uint64_t offset, const void *bytes, size_t size);
void cc_store_read(cc_store *store, uint64_t offset, void *bytes, size_t size);
/* Makes it empty, and keeps its memory and its file for what comes next. */
void cc_store_clear(cc_store *store);
/* False if it had failed. */
bool cc_store_free(cc_store *store);

/* What went wrong with a store's file, in words; null if nothing has. */
const char *cc_store_problem(void);
