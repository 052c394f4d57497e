#include "layer/core/call.h"

uintptr_t cc_value_at(const cc_call *call, int index, size_t place)
{
    const cc_parameter *parameter = &cc_method_of(call)->parameters[index];
    uintptr_t value = call->arguments[index];
    if (parameter->is_pointer)
        memcpy(&value, (const char *)value + place * parameter->stride, sizeof value);
    return value;
}
