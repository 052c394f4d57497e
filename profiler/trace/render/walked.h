/* The objects of one heap walk, by address. */
#pragma once

#include "base/buffer.h"
#include "trace/spill/store.h"

typedef struct cc_walked_object {
    uint64_t address;
    uint64_t class; /* its symbol */
} cc_walked_object;

/* A zeroed one is empty. Add all the objects, then sort them, and then look them up. */
typedef struct cc_walked {
    cc_store objects;
    uint64_t count;
    cc_buffer samples; /* uint64_t: the address of every `stride`th, to spare a search the file */
    uint64_t stride;
} cc_walked;

void cc_walked_add(cc_walked *walk, cc_walked_object object);
void cc_walked_sort(cc_walked *walk);
cc_walked_object cc_walked_at(cc_walked *walk, uint64_t place);
/* The place of the first object at or above the address; `count` if there is none. */
uint64_t cc_walked_find(cc_walked *walk, uint64_t address);
/* The class that the walk gave this address last, or 0. */
uint32_t cc_walked_class(cc_walked *walk, uint64_t address);
void cc_walked_clear(cc_walked *walk);
/* False if it had failed. */
bool cc_walked_free(cc_walked *walk);
