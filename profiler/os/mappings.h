/* The process's address space. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct cc_mapping {
    uintptr_t start, size;
    bool accessible;  /* false for a reservation */
    const char *name; /* a path, a label such as "[stack]", or empty; it lasts for the visit */
} cc_mapping;

/* Visits each mapping, lowest first. False if the system will not list them all. */
bool cc_each_mapping(void (*visit)(void *context, const cc_mapping *mapping), void *context);
