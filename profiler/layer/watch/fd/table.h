/* Who opened each descriptor, and who closed it last. It is kept while `fd` or `leak` is watched.
 * On Windows a descriptor is a handle. Nothing here takes a lock or changes errno. */
#pragma once

#include "layer/watch/leak/holdings.h"

typedef enum cc_holder {
    CC_HELD_BY_NOBODY, /* as far as is known: not every way to open a descriptor can be seen */
    CC_HELD_BY_SUBJECT,
    CC_HELD_BY_OTHERS,
    CC_HELD_AS_STANDARD_STREAM,
} cc_holder;

typedef struct cc_descriptor {
    cc_holder holder;
    /* Of the last time that the subject had this number. `closed` is 0 if others closed it. */
    cc_stack opened, closed;
    bool was_subjects; /* when it was last closed */
    bool was_taken;    /* the subject closed it, and may not have been given it */
    uintptr_t opener; /* for one that others hold: their code, or 0 if it is older than the layer */
} cc_descriptor;

bool cc_are_descriptors_watched(void);
/* False in a child process, whose descriptors are its own, though after vfork its memory is not. */
bool cc_is_watched_process(void);

/* These take any number, and pass over those that are no descriptor. */
cc_descriptor cc_descriptor_now(int file);
void cc_opened_by_subject(int file, cc_resource resource);
void cc_opened_by_unknown(int file);
void cc_opened_by_others(int file, uintptr_t opener);
/* Call them before the descriptor is closed, since its number is then anybody's. */
void cc_closing_by_subject(int file, bool is_taken);
void cc_closing_by_anyone(int file);

/* Whether the descriptor is open, and for the file that others opened under this number. */
bool cc_is_as_others_opened_it(int file);
/* One more than the highest number so far. */
int cc_descriptor_limit(void);
