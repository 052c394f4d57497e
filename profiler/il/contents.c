#include "il/contents.h"

#include "il/blob.h"

cc_il_contents cc_il_contents_of(uint8_t element)
{
    switch (element) {
    case CC_ELEMENT_BOOL:
    case CC_ELEMENT_INT8:
    case CC_ELEMENT_UINT8:
        return (cc_il_contents){true, .integer_bytes = 1};
    case CC_ELEMENT_CHAR:
    case CC_ELEMENT_INT16:
    case CC_ELEMENT_UINT16:
        return (cc_il_contents){true, .integer_bytes = 2};
    case CC_ELEMENT_INT32:
    case CC_ELEMENT_UINT32:
        return (cc_il_contents){true, .integer_bytes = 4};
    case CC_ELEMENT_INT64:
    case CC_ELEMENT_UINT64:
    case CC_ELEMENT_NINT:
    case CC_ELEMENT_NUINT:
    case CC_ELEMENT_POINTER:
    case CC_ELEMENT_FUNCTION_POINTER:
        return (cc_il_contents){true, .integer_bytes = CC_IL_WORD_SIZE};
    case CC_ELEMENT_FLOAT32:
        return (cc_il_contents){true, .float_bytes = 4};
    case CC_ELEMENT_FLOAT64:
        return (cc_il_contents){true, .float_bytes = 8};
    case CC_ELEMENT_STRING:
    case CC_ELEMENT_OBJECT:
    case CC_ELEMENT_CLASS:
    case CC_ELEMENT_VECTOR:
    case CC_ELEMENT_ARRAY:
    case CC_ELEMENT_BYREF:
        return (cc_il_contents){true, .references = 1};
    default:
        return (cc_il_contents){0};
    }
}
