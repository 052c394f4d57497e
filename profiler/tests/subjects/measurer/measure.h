#pragma once

#include "minimal/subject.h"

enum {
    ROOM = 1 << 17 /* more than any list or name; a longer literal still gives its length */
};

/* For any output. One lock covers each callback, and what it holds is never read. */
extern void *const spare;

/* Keeps the greatest size of OUTPUT, such as "GetUserString.text", if the call succeeded. */
void note(const char *output, HRESULT result, const uint32_t *size);

/* The arguments give `&size` for the output that is being measured. */
#define MEASURE(object, method, output, ...)                                                       \
    do {                                                                                           \
        uint32_t size = 0;                                                                         \
        note(#method "." #output, CC_CALL(object, method, __VA_ARGS__), &size);                    \
    } while (0)

void measure_metadata(IMetaDataImport2 *import);
