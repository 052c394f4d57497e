/* A stand-in for a subject, with frames of each shape that the unwinder must cope with. */
#pragma once

#include <stddef.h>

typedef void frames_visitor(void);

/* Each letter of `path` is one frame: plain, large, with an alloca, or through libc's qsort. */
__attribute__((visibility("default"))) void frames_descend(const char *path, size_t alloca_size,
                                                           frames_visitor *visit);
