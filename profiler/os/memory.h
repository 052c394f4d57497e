/* Memory that needs no lock to get, and tests of addresses that cannot fault. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed; null if there is none. Give it back with cc_unmap. */
void *cc_pages_take(size_t size);
/* The same, for a hash table: each of its pages would fault twice, on a read and then a write. */
void *cc_pages_take_backed(size_t size);

/* Address space, of which a part may be used once it is committed. */
void *cc_pages_reserve(size_t size);
bool cc_pages_commit(void *start, size_t size);

/* Each of these is a system call. */
bool cc_is_readable(uintptr_t address);
bool cc_is_writable(uintptr_t address);
