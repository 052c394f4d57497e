/* What can be learnt of a descriptor, or on Windows of a handle, from its number. All of it keeps
 * errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What a message calls one, and how it prints the number. */
#ifdef _WIN32
#define CC_DESCRIPTOR "handle"
#define CC_DESCRIPTOR_FORMAT "handle %#x"
#else
#define CC_DESCRIPTOR "descriptor"
#define CC_DESCRIPTOR_FORMAT "descriptor %d"
#endif

bool cc_is_descriptor_open(int file);
/* 0 if it is not open. It changes, as a rule, when the number comes to stand for something else. */
uint64_t cc_descriptor_identity(int file);
/* 0 for input, 1 for output, 2 for error; -1 for any other descriptor. */
int cc_standard_stream_of(int file);

/* Visits the standard streams, and the first descriptors that the process has not inherited. */
void cc_each_early_descriptor(void (*visit)(int file));
/* How many the process may have. */
uint64_t cc_descriptors_allowed(void);
