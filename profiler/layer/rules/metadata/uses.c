#include "layer/rules/metadata/uses.h"

#include "il/body.h"
#include "il/defect.h"
#include "il/raw.h"

enum {
    DEEPEST_TYPE = 32
};

static void add_use(cc_buffer *uses, mdToken token, uint32_t offset, cc_il_opcode opcode)
{
    if (token != 0)
        cc_buffer_append(uses, &(cc_use){token, offset, opcode}, sizeof(cc_use));
}

static void add_start(cc_buffer *starts, int64_t offset)
{
    cc_buffer_append(starts, &offset, sizeof offset);
}

static bool goes_on(const cc_il_opcode_info *info)
{
    return info->flow == CC_IL_FLOW_NEXT || info->flow == CC_IL_FLOW_PREFIX ||
           info->flow == CC_IL_FLOW_CALL || info->flow == CC_IL_FLOW_CONDITIONAL;
}

static void follow_code(const uint8_t *code, uint32_t size, cc_buffer *starts, cc_buffer *uses)
{
    cc_buffer marks = {0};
    bool *seen = cc_buffer_extend(&marks, size);
    for (size_t i = 0; seen && i < CC_COUNT(starts, int64_t); i++) {
        cc_il_raw_instruction each;
        for (int64_t at = CC_ITEMS(starts, int64_t)[i];
             at >= 0 && at < size && !seen[at] &&
             cc_il_read_instruction(code, size, (uint32_t)at, &each) && each.info;
             at = goes_on(each.info) ? each.end : size) {
            seen[at] = true;
            if (cc_il_is_token(each.info->operand) && each.info->operand != CC_IL_OPERAND_STRING)
                add_use(uses, (mdToken)each.operand, each.offset, each.opcode);
            for (uint32_t target = 0; target < cc_il_target_count(&each); target++)
                add_start(starts, cc_il_target(code, &each, target));
        }
    }
    cc_buffer_free(&marks);
}

cc_buffer cc_uses_of(cc_bytes body)
{
    cc_buffer uses = {0}, clauses = {0}, starts = {0};
    cc_il_header header;
    cc_il_error error = {0};
    size_t extent;
    if (body.size == 0 || !cc_il_read_header(body.start, body.size, &header, &error))
        return uses;
    add_use(&uses, header.locals_token, CC_IL_NOWHERE, CC_IL_NOP);
    add_start(&starts, 0);
    cc_il_read_sections(body.start, body.size, &header, &clauses, &extent, &error);
    for (size_t i = 0; i < CC_COUNT(&clauses, cc_il_raw_clause); i++) {
        const cc_il_raw_clause *each = &CC_ITEMS(&clauses, cc_il_raw_clause)[i];
        add_start(&starts, (int64_t)each->handler.start);
        if (each->kind == CC_IL_CLAUSE_FILTER)
            add_start(&starts, each->type_or_filter);
        else if (each->kind == CC_IL_CLAUSE_CATCH)
            add_use(&uses, each->type_or_filter, (uint32_t)each->handler.start, CC_IL_NOP);
    }
    follow_code(body.start + header.size, header.code_size, &starts, &uses);
    cc_buffer_free(&clauses);
    cc_buffer_free(&starts);
    return uses;
}

static void take_types(cc_buffer *types, cc_il_blob *blob, uint32_t count, unsigned depth)
{
    blob->failed |= depth > DEEPEST_TYPE;
    for (; count > 0 && !blob->failed; count--) {
        cc_il_skip_modifiers(blob);
        uint8_t element = cc_il_peek(blob);
        if (element == CC_ELEMENT_CLASS || element == CC_ELEMENT_VALUETYPE) {
            cc_il_take_byte(blob);
            mdToken type = cc_il_take_type_token(blob);
            if (!blob->failed && CC_TOKEN_TABLE(type) != CC_TABLE_TYPE_SPEC)
                cc_buffer_append(types, &type, sizeof type);
        } else if (element == CC_ELEMENT_POINTER || element == CC_ELEMENT_BYREF ||
                   element == CC_ELEMENT_VECTOR || element == CC_ELEMENT_PINNED ||
                   element == CC_ELEMENT_SENTINEL || element == CC_ELEMENT_ARRAY ||
                   element == CC_ELEMENT_GENERIC) {
            cc_il_take_byte(blob);
            take_types(types, blob, 1, depth + 1);
            if (element == CC_ELEMENT_ARRAY)
                cc_il_take_array_shape(blob);
            if (element == CC_ELEMENT_GENERIC)
                take_types(types, blob, cc_il_take_number(blob), depth + 1);
        } else {
            cc_il_skip_types(blob, 1);
        }
    }
}

static void take_signature(cc_buffer *types, cc_il_blob signature)
{
    uint32_t count = 1;
    if (cc_il_accept(&signature, CC_SIG_LOCALS) || cc_il_accept(&signature, CC_SIG_INSTANTIATION))
        count = cc_il_take_number(&signature);
    else if (!cc_il_accept(&signature, CC_SIG_FIELD))
        count += cc_il_take_method_head(&signature).parameters;
    take_types(types, &signature, count, 0);
}

void cc_append_types_of(cc_buffer *types, cc_resolved token, bool deep)
{
    unsigned table = CC_TOKEN_TABLE(token.token);
    if (table == CC_TABLE_METHOD_SPEC || table == CC_TABLE_SIGNATURE)
        take_signature(types, cc_read_blob(token));
    token.token = cc_uninstantiated(token);
    cc_member_row member;
    if (cc_read_member(token, &member, NULL)) {
        if (deep)
            take_signature(types, member.signature);
        token.token = member.parent;
    }
    table = CC_TOKEN_TABLE(token.token);
    if (table == CC_TABLE_TYPE_SPEC) {
        cc_il_blob type = cc_read_blob(token);
        take_types(types, &type, 1, 0);
    } else if ((table == CC_TABLE_TYPE_DEF || table == CC_TABLE_TYPE_REF) && cc_has_row(token)) {
        cc_buffer_append(types, &token.token, sizeof token.token);
    }
}
