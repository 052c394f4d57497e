/* Whether a value of one type can serve as another.
 *
 * The JIT checks only a call's arguments, and only their kind. Everywhere else it copies the bits
 * and believes the declared type. These answers are what .NET 8, 9 and 10 do on a 64-bit processor,
 * with and without optimisation; docs/il.md has them as a table. */
#pragma once

#include "il/types/form.h"

typedef enum cc_il_fit {
    CC_IL_FITS,
    CC_IL_RISKY, /* it works in some instantiations, or until a collection */
    CC_IL_WRONG
} cc_il_fit;

typedef enum cc_il_use {
    CC_IL_USE_STORE, /* also a return, and `this` */
    CC_IL_USE_ARGUMENT,
    CC_IL_USE_BOX
} cc_il_use;

cc_il_fit cc_il_fit_value(cc_il_pool *pool, const cc_il_form *got, const cc_il_form *wanted,
                          cc_il_use use);
/* For reading or writing an `accessed` through `address`. */
cc_il_fit cc_il_fit_address(cc_il_pool *pool, const cc_il_form *address, const cc_il_form *accessed,
                            bool writes);
/* For reading or writing an `accessed` in an array of `element`. */
cc_il_fit cc_il_fit_element(cc_il_pool *pool, const cc_il_form *element,
                            const cc_il_form *accessed);

/* What a slot holds where two paths meet, at `offset`. It is `one` if nothing changes. */
const cc_il_form *cc_il_join(cc_il_pool *pool, const cc_il_form *one, const cc_il_form *other,
                             uint32_t offset);
