#include "layer/state/pinnable.h"

#include "il/blob.h"
#include "layer/state/id_table.h"
#include "log/describe.h"
#include "os/memory.h"

/* An object starts with its ClassID, and the runtime would not tell it here. A stale ObjectID leads
 * to anything, so only a class that is known to be alive is believed. */
static ClassID class_of(ObjectID object)
{
    if (object % sizeof(ClassID) != 0 || !cc_is_readable(object))
        return 0;
    ClassID class = *(const volatile ClassID *)object;
    cc_id_entry entry;
    bool is_alive = cc_id_find(class, &entry, NULL) && entry.kind == CC_MEANS_CLASS &&
                    entry.state == CC_STATE_LIVE;
    return is_alive ? class : 0;
}

static bool is_reference(uint32_t element_type)
{
    return element_type == CC_ELEMENT_CLASS || element_type == CC_ELEMENT_OBJECT ||
           element_type == CC_ELEMENT_STRING || element_type == CC_ELEMENT_ARRAY ||
           element_type == CC_ELEMENT_VECTOR;
}

bool cc_is_pinnable(ICorProfilerInfo12 *info, ObjectID object)
{
    ClassID class = class_of(object), element;
    uint32_t element_type, rank;
    if (class == 0)
        return false;
    if (CC_CALL(info, IsArrayClass, class, &element_type, &element, &rank) == S_OK)
        return !is_reference(element_type);
    cc_description description = {0};
    bool is_string = cc_describe(CC_ID_CLASS, class, &description) &&
                     strcmp(cc_buffer_text(&description.name), "System.String") == 0;
    cc_buffer_free(&description.name);
    return is_string;
}
