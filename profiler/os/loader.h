/* Shared libraries, and the code addresses in them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

typedef void cc_function(void);

/* The system's functions behind cc_library_open and cc_library_close, for findings. */
#ifdef _WIN32
#define CC_OPEN_NAME "LoadLibrary"
#define CC_CLOSE_NAME "FreeLibrary"
#else
#define CC_OPEN_NAME "dlopen"
#define CC_CLOSE_NAME "dlclose"
#endif

/* Opens it as the runtime would. On failure returns null, with the loader's words in `problem`. */
void *cc_library_open(const char *path, const char **problem);

typedef enum cc_load_problem {
    CC_LOAD_NO_FILE,
    CC_LOAD_NOT_FOR_THIS_MACHINE,
    CC_LOAD_NO_DEPENDENCY,
    CC_LOAD_NO_SYMBOL,
    CC_LOAD_UNSUPPORTED,
    CC_LOAD_REFUSED, /* by its DllMain, which Windows calls as a part of the load */
    CC_LOAD_CRASHED, /* in its DllMain, and Windows has caught that */
} cc_load_problem;

/* Sorts out why `path` did not open, and corrects the loader's `words` where they mislead. */
cc_load_problem cc_library_diagnose(const char *path, cc_buffer *words);

cc_function *cc_library_function(void *library, const char *name);
/* Opens once more the library that has the address; null if none has. */
void *cc_library_open_at(uintptr_t address);
bool cc_library_close(void *library);
bool cc_library_is_loaded(const char *path);
/* Whether the calling thread has Windows' loader lock, as it has in DllMain. Never on Linux. */
bool cc_holds_loader_lock(void);

typedef struct cc_code_range {
    uintptr_t start, end;
} cc_code_range;

/* Where the library's code lies. */
cc_code_range cc_library_code(void *library);

/* Whether the address is in the code of some library. */
bool cc_is_code(uintptr_t address);

typedef struct cc_place {
    const char *library;
    const char *symbol; /* null unless the library exports one there */
    uintptr_t base;
} cc_place;

bool cc_locate(uintptr_t address, cc_place *place);
/* The calling thread's return addresses, innermost first, as far as native code goes. Each is one
 * past an address of the call, or of the instruction that was interrupted. */
size_t cc_backtrace(uintptr_t *addresses, size_t room);
/* Whether a signal has interrupted this thread since it entered the function that has `local`. */
bool cc_is_interrupted_since(const void *local);
