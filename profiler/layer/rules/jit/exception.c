#include "layer/rules/jit/exception.h"

#include "base/unicode.h"
#include "layer/rules/metadata/rows.h"
#include "log/describe.h"
#include "log/modules.h"

enum {
    MOST_FIELDS = 32,
    LONGEST_TEXT = 512,
};

static void append_string(ICorProfilerInfo12 *info, const uint8_t *field, cc_buffer *out)
{
    const uint8_t *string;
    uint32_t length_offset, text_offset, length;
    memcpy(&string, field, sizeof string);
    if (!string || out->size > 0 ||
        FAILED(CC_CALL(info, GetStringLayout2, &length_offset, &text_offset)))
        return;
    memcpy(&length, string + length_offset, sizeof length);
    const uint16_t *units = (const void *)(string + text_offset);
    size_t line = 0;
    while (line < length && line < LONGEST_TEXT && units[line] >= ' ')
        line++;
    cc_append_utf16_as_utf8(out, units, line);
}

static cc_buffer *place_for(cc_exception *exception, cc_resolved field)
{
    cc_member_row row;
    cc_name name;
    if (!cc_read_member(field, &row, &name) || !cc_il_accept(&row.signature, CC_SIG_FIELD) ||
        !cc_il_accept(&row.signature, CC_ELEMENT_STRING))
        return NULL;
    if (cc_name_is(&name, u"_message"))
        return &exception->message;
    return cc_name_is(&name, u"_className") || cc_name_is(&name, u"<FileName>k__BackingField") ||
                   cc_name_is(&name, u"_fileName")
               ? &exception->missing
               : NULL;
}

cc_exception cc_read_exception(ICorProfilerInfo12 *info, ObjectID object)
{
    cc_exception exception = {0};
    cc_description type = {0};
    ClassID class, parent;
    if (FAILED(CC_CALL(info, GetClassFromObject, object, &class)))
        return exception;
    cc_describe(CC_ID_CLASS, class, &type);
    exception.type = type.name;
    for (ModuleID module; class && SUCCEEDED(CC_CALL(info, GetClassIDInfo2, class, &module, NULL,
                                                     &parent, 0, NULL, NULL));
         class = parent) {
        COR_FIELD_OFFSET fields[MOST_FIELDS];
        uint32_t count, size;
        IMetaDataImport2 *metadata = cc_module_metadata(module);
        if (!metadata ||
            FAILED(CC_CALL(info, GetClassLayout, class, fields, MOST_FIELDS, &count, &size)))
            break;
        for (uint32_t i = 0; i < count && i < MOST_FIELDS; i++) {
            cc_buffer *place = place_for(&exception, (cc_resolved){metadata, fields[i].field});
            if (place)
                append_string(info, (const uint8_t *)object + fields[i].offset, place);
        }
    }
    return exception;
}

void cc_exception_free(cc_exception *exception)
{
    cc_buffer_free(&exception->type);
    cc_buffer_free(&exception->message);
    cc_buffer_free(&exception->missing);
}
