/* Goes through the registers of ARCH/registers.h by name. A vector is two, such as v0 and
 * v0-upper. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "registers.h"

enum {
    VECTOR_WORDS = sizeof((registers *)0)->vectors / sizeof(uint64_t),
    REGISTER_WORDS = sizeof(registers) / sizeof(uint64_t),
};

void call_with_registers(void (*hook)(void), const registers *before, registers *after);

/* A hook that stores the registers that it gets in `hook_saw`, and returns with `hook_leaves`. */
void swapping_hook(void);
extern registers hook_saw, hook_leaves;

static inline uint64_t *word_of(registers *all, size_t i)
{
    return (uint64_t *)all + i;
}

static inline const char *name_of(size_t i)
{
    static char names[VECTOR_WORDS][16];
    if (i >= VECTOR_WORDS)
        return integer_names[i - VECTOR_WORDS];
    (void)snprintf(names[i], sizeof names[i], VECTOR_PREFIX "%zu%s", i / 2, i % 2 ? "-upper" : "");
    return names[i];
}

static inline size_t word_named(const char *name)
{
    for (size_t i = 0; i < REGISTER_WORDS; i++) {
        if (strcmp(name_of(i), name) == 0)
            return i;
    }
    abort();
}

/* Each name in `list` has a space on both sides. */
static inline bool is_among(const char *name, const char *list)
{
    char word[32];
    (void)snprintf(word, sizeof word, " %.20s ", name);
    return strstr(list, word);
}

static inline registers canaries(void)
{
    registers values;
    for (size_t i = 0; i < REGISTER_WORDS; i++)
        *word_of(&values, i) = 0x0101010101010101 * (0x20 + i);
    return values;
}
