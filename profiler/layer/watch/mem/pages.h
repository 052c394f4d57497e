/* Closes pages, so that touching them faults. A guard region does that with no mapping of its own.
 * Where the kernel has none, each open range costs two mappings, which the runtime needs too.
 * All of this is safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum cc_closure {
    CC_BY_REGION,
    CC_BY_PROTECTION,
} cc_closure;

enum {
    CC_HUGE_PAGE = 2 << 20
};

/* Address space that is all closed by protection; null if there is none. */
uint8_t *cc_reserve_pages(size_t size);
/* For memory that is filled from its start, so that far fewer page faults are needed. */
void cc_prefer_huge_pages(void *start, size_t size);
/* Call it once, before what follows. Returns the best way that works here. */
cc_closure cc_choose_closure(void);
/* How many ranges may be open at once. */
size_t cc_most_open(cc_closure closure);
/* What goes unwatched past that number, with CC_BY_PROTECTION. */
extern const char cc_too_many_protected[];

/* Makes reserved pages ready to be opened in that way. */
bool cc_prepare_pages(cc_closure closure, uint8_t *start, size_t size);
/* Pages that were closed hold zeros. */
bool cc_open_pages(cc_closure closure, uint8_t *start, size_t size);
bool cc_close_pages(cc_closure closure, uint8_t *start, size_t size);
/* However they were closed. */
bool cc_force_open(uint8_t *start, size_t size);
