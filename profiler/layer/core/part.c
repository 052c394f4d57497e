#include "layer/core/part.h"

cc_part *cc_parts;

/* Constructors run in the order of linking, which must not show in the layer's behaviour. */
void cc_add_part(cc_part *part)
{
    cc_part **place = &cc_parts;
    while (*place && strcmp((*place)->file, part->file) < 0)
        place = &(*place)->next;
    part->next = *place;
    *place = part;
}
