#include "layer/rules/metadata/wording.h"

#include "il/signature.h"
#include "layer/state/metadata/definitions.h"
#include "log/tokens.h"

/* A listing drops the "`1" of a generic type, which may be just what is wrong. */
static bool append_spelling(cc_buffer *out, cc_resolved reference, int depth)
{
    mdToken scope;
    cc_name name;
    if (depth > CC_DEEPEST_CHAIN || !cc_read_type_reference(reference, &scope, NULL))
        return false;
    if (append_spelling(out, cc_beside(reference, scope), depth + 1))
        cc_buffer_puts(out, "/");
    if (cc_read_type_reference(reference, &scope, &name))
        cc_append_name(out, &name);
    return true;
}

bool cc_explain_missing_type(cc_buffer *out, cc_resolved type)
{
    cc_resolved place;
    cc_name assembly;
    if (cc_find_type(type, &place) != CC_IL_ANSWER_NO)
        return false;
    bool has_place = place.metadata && cc_read_assembly(cc_beside(place, 0), &assembly, NULL);
    if (has_place)
        cc_append_name(out, &assembly);
    cc_buffer_puts(out, has_place ? " has no type \"" : "the scope of the reference to \"");
    size_t start = out->size;
    append_spelling(out, type, 0);
    bool has_plus = strchr(cc_buffer_text(out) + start, '+');
    cc_buffer_puts(out, has_place ? "\"" : "\" is not a row of this module");
    if (has_place && has_plus)
        cc_buffer_puts(out, "; refer to a nested type by its own name, in the scope of the "
                            "enclosing type's reference");
    return true;
}

static void append_with_signature(cc_buffer *out, cc_resolved member)
{
    cc_member_row row;
    cc_name name;
    if (!cc_read_member(member, &row, &name))
        return;
    cc_il_metadata names = cc_il_metadata_of(member.metadata);
    cc_buffer_puts(out, "\"");
    cc_append_name(out, &name);
    cc_buffer_puts(out, "\" with the signature ");
    cc_il_print_signature(row.signature.at, row.signature.left, &names, out);
}

void cc_explain_missing_member(cc_buffer *out, cc_resolved token, const cc_binding *binding)
{
    cc_member_row row;
    token.token = cc_uninstantiated(token);
    cc_read_member(token, &row, NULL);
    if (binding->obstacle) {
        cc_append_token(out, token);
        cc_buffer_printf(out, " cannot be found: %s", binding->obstacle);
        return;
    }
    if (row.parent == CC_GLOBAL_TYPE)
        cc_buffer_puts(out, "the reference's parent is nil, and <Module>");
    else
        cc_append_token(out, cc_beside(token, row.parent));
    cc_buffer_puts(out, cc_il_peek(&row.signature) == CC_SIG_FIELD ? " has no field "
                                                                   : " has no method ");
    append_with_signature(out, token);
    if (binding->namesake.token) {
        cc_buffer_puts(out, "; it has ");
        append_with_signature(out, binding->namesake);
    }
}
