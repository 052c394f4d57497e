/* What a value of a type that is no struct holds. */
#pragma once

#include "il/metadata.h"

enum {
    CC_IL_WORD_SIZE = 8
};

/* By the element that starts the type in a signature. Not known for a struct or a variable. */
cc_il_contents cc_il_contents_of(uint8_t element);
