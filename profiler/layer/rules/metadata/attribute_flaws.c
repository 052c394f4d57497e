#include "layer/rules/metadata/attribute_flaws.h"

#include "layer/rules/metadata/wording.h"

enum {
    NULL_STRING = 0xff
};

/* Returns false for a type whose size the signature does not tell, such as an enum. */
static bool skip_argument(cc_il_blob *value, uint8_t element)
{
    /* From bool to float64. */
    static const uint8_t sizes[CC_ELEMENT_STRING] = {0, 0, 1, 2, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    if (element == CC_ELEMENT_STRING) {
        if (!cc_il_accept(value, NULL_STRING))
            cc_il_skip_bytes(value, cc_il_take_number(value));
        return true;
    }
    cc_il_skip_bytes(value, element < CC_LENGTH(sizes) ? sizes[element] : 0);
    return element < CC_LENGTH(sizes);
}

/* The runtime tolerates an empty value for no arguments, and a missing count of named ones. */
static const char *flaw_of_value(cc_il_blob value, cc_il_blob signature)
{
    uint32_t count = cc_il_take_method_head(&signature).parameters;
    cc_il_skip_types(&signature, 1);
    if (signature.failed || (count == 0 && value.left == 0))
        return NULL;
    if (!cc_il_accept(&value, 1) || cc_il_take_byte(&value) != 0 || value.failed)
        return "has a value that does not start with the bytes 01 00";
    for (; count > 0 && !value.failed; count--) {
        if (!skip_argument(&value, cc_il_take_byte(&signature)))
            return NULL;
    }
    if (value.failed)
        return "has a value that is too short for its constructor's arguments";
    return value.left > 2 && value.at[0] == 0 && value.at[1] == 0
               ? "has a value that goes on after its arguments"
               : NULL;
}

const char *cc_flaw_of_attribute(cc_resolved attribute, cc_buffer *detail)
{
    cc_resolved constructor = attribute;
    cc_member_row row;
    cc_binding binding;
    const void *bytes;
    uint32_t size;
    if (CC_CALL(attribute.metadata, GetCustomAttributeProps, attribute.token, NULL,
                &constructor.token, &bytes, &size) != S_OK ||
        !cc_read_member(constructor, &row, NULL))
        return NULL;
    if (cc_explain_missing_type(detail, cc_beside(constructor, row.parent)))
        return "is of a type that does not exist";
    if (cc_find_member(constructor, &binding) == CC_IL_ANSWER_NO) {
        cc_explain_missing_member(detail, constructor, &binding);
        return "has a constructor that does not exist";
    }
    return flaw_of_value((cc_il_blob){bytes, size, false}, row.signature);
}
