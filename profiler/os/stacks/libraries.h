/* The libraries of the process, and whose each one is. An entry outlasts its library, so that a
 * stored stack can still be shown. Safe in a signal handler, unless a function says otherwise. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum cc_owner {
    CC_OWNER_RUNTIME, /* with compiled code, the host, the dynamic loader and the unwinder */
    CC_OWNER_LAYER,
    CC_OWNER_CALLER,  /* it works for whoever calls it, as libc and libstdc++ do */
    CC_OWNER_SUBJECT, /* the subject's library, and those that it brings along */
} cc_owner;

typedef struct cc_library {
    const char *path;
    uintptr_t base, start, end; /* the last two bound all of its segments */
    cc_owner owner;
    bool is_shared;        /* it is the system's or a language's, whoever has loaded it */
    _Atomic uint8_t loads; /* counts loads and unloads, so it is odd while it is loaded */
} cc_library;

enum {
    CC_MOST_LIBRARIES = 1024
};

/* Number 0 stands for no library. One that is loaded again has the number that it had. */
extern cc_library cc_libraries[CC_MOST_LIBRARIES];

/* The number of the subject's own library; 0 until that is listed. */
extern unsigned cc_subject_library;

/* Call it before all else here, and before the subject is loaded. The text must last. */
void cc_libraries_start(const char *subject);
/* The subject is about to open this file, which is its own unless it is the system's. */
void cc_libraries_expect(const char *name);
/* Catches up with loads and unloads. It takes the dynamic loader's lock. */
void cc_libraries_refresh(void);

/* Looks among the known libraries, for code or data. */
unsigned cc_known_library_at(uintptr_t address);
/* For code. It refreshes the list if the address is in a library that is not known yet. */
unsigned cc_library_at(uintptr_t address);

/* Among the known libraries, for code or data. */
bool cc_is_subjects(uintptr_t address);

static inline cc_owner cc_owner_of_code(uintptr_t address)
{
    return cc_libraries[cc_library_at(address)].owner;
}
