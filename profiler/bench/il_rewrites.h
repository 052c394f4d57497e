/* Rewrites a real body in ways whose truth is known, and compares what the verifier says of each.
 */
#pragma once

#include <stddef.h>

#include "il/metadata.h"

typedef struct cc_surveyed {
    const char *assembly;
    uint32_t method;
    const uint8_t *bytes;
    size_t size;
    const cc_il_tables *tables;
} cc_surveyed;

typedef struct cc_trials {
    size_t made, found;
} cc_trials;

typedef struct cc_rewrite_totals {
    cc_trials sound;          /* with the reference's probes, and with its wrapper */
    cc_trials dropped_result; /* a wrapper with no stores of the result */
    cc_trials missing_box;    /* the first `box` of a value type is gone */
    cc_trials this_as_object; /* a struct's method starts by storing `this` as an object */
    cc_trials marks;          /* original instructions, and those whose counterpart was found */
    size_t wrong_marks;       /* of any instruction */
} cc_rewrite_totals;

void cc_survey_rewrites(const cc_surveyed *original, cc_rewrite_totals *sum);
/* As `name value`. */
void cc_print_rewrite_totals(const cc_rewrite_totals *sum);
