/* The C++ half of allocating.c. A small app makes it allocate about 200,000 blocks. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void model_configure(void);
void model_match_module(uintptr_t module);
void model_describe_method(uintptr_t function);

#ifdef __cplusplus
}
#endif
