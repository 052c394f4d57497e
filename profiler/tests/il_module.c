#include "il_module.h"

#include <stdlib.h>

#include "il/counterpart.h"
#include "il/decode.h"
#include "il/encode.h"
#include "il/listing.h"
#include "il/print.h"
#include "il/signature.h"
#include "il/verify.h"
#include "il/wrap_signature.h"

#define BLOB(...)                                                                                  \
    .signature = (const uint8_t[]){__VA_ARGS__},                                                   \
    .signature_size = sizeof((const uint8_t[]){__VA_ARGS__})

#define VALUE(token) 0x11, CODED(token)
#define TASK 0x12, CODED(T_TASK) | 1
#define VALUE_TASK_OF(...) 0x15, VALUE(T_TASK) | 1, 1, __VA_ARGS__
#define CELL_OF(...) 0x15, VALUE(T_CELL), 1, __VA_ARGS__

static const struct {
    uint32_t token;
    cc_il_row row;
} rows[] = {
    {M_VOID, {BLOB(0x00, 1, 0x01, 0x08), .parent = T_CLASS}},
    {M_SUM, {BLOB(0x00, 2, 0x08, 0x08, 0x08), .parent = T_CLASS}},
    {M_INSTANCE, {BLOB(0x20, 0, 0x08), .parent = T_CLASS}},
    {M_GENERIC, {BLOB(0x10, 1, 1, 0x1e, 0, 0x1e, 0), .parent = T_CLASS}},
    {M_ASYNC, {BLOB(0x00, 0, TASK), .parent = T_CLASS, .impl_flags = CC_IL_IMPL_ASYNC}},
    {M_ASYNC_INT32,
     {BLOB(0x20, 0, 0x15, TASK, 1, 0x08), .parent = T_STRUCT, .impl_flags = CC_IL_IMPL_ASYNC}},
    {M_ASYNC_STRING,
     {BLOB(0x00, 0, 0x15, TASK, 1, 0x0e), .parent = T_CLASS, .impl_flags = CC_IL_IMPL_ASYNC}},
    {M_ASYNC_GENERIC,
     {BLOB(0x10, 1, 2, VALUE_TASK_OF(0x1e, 0), 0x1e, 0, VALUE_TASK_OF(0x1e, 0)), .parent = T_CLASS,
      .impl_flags = CC_IL_IMPL_ASYNC}},
    {M_AWAIT, {BLOB(0x00, 1, 0x01, TASK), .parent = T_CLASS, .awaits = true}},
    {M_OF_REF_STRUCT, {BLOB(0x20, 0, 0x01), .parent = T_REF_STRUCT}},
    {M_CONSTRUCTOR, {BLOB(0x20, 0, 0x01), .parent = T_REF_STRUCT, .constructs = true}},
    {ASYNC_LOCALS, {BLOB(0x07, 4, 0x10, 0x08, VALUE(T_REF_STRUCT), 0x18, TASK)}},
    {M_ABSTRACT, {BLOB(0x00, 0, 0x01), .parent = T_INTERFACE}},
    {M_OF_STRUCT, {BLOB(0x20, 0, 0x1c), .parent = T_STRUCT}},
    {M_OF_CELL, {BLOB(0x20, 1, 0x1c, 0x13, 0), .parent = T_CELL}},
    {M_SINK, {BLOB(0x00, 1, 0x01, 0x1c), .parent = T_CLASS}},
    {M_FOR_CLASS, {BLOB(0x10, 1, 1, 0x1c, 0x1e, 0), .parent = T_CLASS}},
    {M_BY_REFERENCE, {BLOB(0x00, 1, 0x01, 0x10, 0x1c), .parent = T_CLASS}},
    {F_OF_CLASS, {BLOB(0x06, 0x1c), .parent = T_CLASS}},
    {F_OF_STRUCT, {BLOB(0x06, 0x0a), .parent = T_STRUCT}},
    {F_STATIC, {BLOB(0x06, 0x08), .parent = T_CLASS, .static_field = true}},
    {R_CELL_METHOD, {BLOB(0x20, 1, 0x1c, 0x13, 0), .parent = SPEC_CELL}},
    {R_CELL_FIELD, {BLOB(0x06, 0x13, 0), .parent = SPEC_CELL}},
    {SPEC_CELL, {BLOB(CELL_OF(0x08))}},
    {MANY_LOCALS,
     {BLOB(0x07, L_COUNT, 0x08, 0x0a, 0x18, 0x0c, 0x0d, 0x1c, 0x10, 0x08, VALUE(T_STRUCT),
           VALUE(T_TWIN), VALUE(T_HOLDER), VALUE(T_ENUM), VALUE(T_UNRESOLVED) | 1, CELL_OF(0x08),
           CELL_OF(VALUE(T_ENUM)), CELL_OF(0x1c))}},
    {R_FIELD, {BLOB(0x06, 0x08), .parent = T_UNRESOLVED}},
    {R_VARARG, {BLOB(0x05, 2, 0x01, 0x08, 0x41, 0x08), .parent = T_UNRESOLVED}},
    {S_GENERIC, {BLOB(0x0a, 1, 0x08), .parent = M_GENERIC}},
    {S_TOO_MANY, {BLOB(0x0a, 2, 0x08, 0x08), .parent = M_GENERIC}},
    {TWO_LOCALS, {BLOB(0x07, 2, 0x08, 0x45, 0x10, 0x08)}},
    {CALL_SITE, {BLOB(0x00, 1, 0x08, 0x08)}},
    {SPEC_VARIABLE, {BLOB(0x1e, 0)}},
    {SPEC_BYREF, {BLOB(0x10, 0x08)}},
    {SPEC_LIST_OF_VARIABLE, {BLOB(0x15, 0x12, CODED(T_LIST), 1, 0x1e, 0)}},
};

static bool get_type(void *context, uint32_t token, cc_il_type *type)
{
    (void)context;
    *type =
        (cc_il_type){.value_type = token == T_STRUCT || token == T_REF_STRUCT || token >= T_ENUM,
                     .byref_like = token == T_REF_STRUCT,
                     .interface = token == T_INTERFACE,
                     .parameters = token == T_LIST || token == T_ACTION || token == T_CELL,
                     .element = token == T_ENUM ? 0x08 : 0,
                     .name_hash = token};
    return token >= T_CLASS && token <= T_CELL;
}

static cc_il_answer get_row(void *context, uint32_t token, cc_il_row *row)
{
    for (size_t i = 0; i < CC_LENGTH(rows); i++) {
        if (rows[i].token == token) {
            *row = rows[i].row;
            return CC_IL_ANSWER_YES;
        }
    }
    bool is_there = token == TEXT || token == T_UNRESOLVED || token == T_TASK ||
                    get_type(context, token, &(cc_il_type){0});
    return is_there ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
}

static cc_il_answer allows_byref_like(void *context, uint32_t owner, uint32_t index)
{
    (void)context, (void)index;
    if (owner == T_ACTION || owner == M_GENERIC)
        return CC_IL_ANSWER_YES;
    return owner == T_LIST ? CC_IL_ANSWER_NO : CC_IL_ANSWER_UNKNOWN;
}

static cc_il_answer is_always_reference(void *context, uint32_t owner, uint32_t index)
{
    (void)context, (void)index;
    return owner == M_FOR_CLASS ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
}

static cc_il_contents get_contents(void *context, uint32_t token, const cc_il_contents *arguments,
                                   uint32_t count)
{
    (void)context;
    if (token == T_CELL && count == 1)
        return arguments[0];
    return token == T_HOLDER ? (cc_il_contents){true, .references = 1}
                             : (cc_il_contents){token != T_REF_STRUCT, .integer_bytes = 8};
}

static cc_il_answer inherits(void *context, uint32_t type, uint32_t method)
{
    (void)context, (void)type;
    return method == M_INSTANCE ? CC_IL_ANSWER_YES : CC_IL_ANSWER_UNKNOWN;
}

static bool is_task(void *context, uint32_t type)
{
    (void)context;
    return type == T_TASK;
}

const cc_il_tables il_module = {.get_row = get_row,
                                .get_type = get_type,
                                .allows_byref_like = allows_byref_like,
                                .is_always_reference = is_always_reference,
                                .get_contents = get_contents,
                                .inherits = inherits,
                                .is_task = is_task};

static bool has_error(const cc_il_report *report)
{
    for (size_t i = 0; i < CC_COUNT(&report->defects, cc_il_defect); i++) {
        if (!CC_ITEMS(&report->defects, cc_il_defect)[i].tolerated)
            return true;
    }
    return false;
}

static void require(bool holds)
{
    if (!holds)
        abort();
}

/* What the decoder cannot read has a defect, and encoding adds none. */
static void exercise_round_trip(const uint8_t *bytes, size_t size, uint32_t method,
                                const cc_il_report *report, cc_buffer *text)
{
    cc_il_body body;
    cc_il_error error;
    if (!cc_il_decode(bytes, size, &body, &error)) {
        require(report->defects.size > 0);
        return;
    }
    cc_buffer encoded = {0};
    cc_il_report again = {0};
    cc_il_print_body(&body, NULL, NULL, text);
    if (cc_il_encode(&body, &encoded, NULL, &error))
        cc_il_verify(CC_ITEMS(&encoded, uint8_t), encoded.size, method, &il_module, &again);
    require(report->defects.size > 0 || !has_error(&again));
    cc_il_report_free(&again);
    cc_buffer_free(&encoded);
    cc_il_body_free(&body);
}

static void exercise_body(const uint8_t *bytes, size_t size, cc_buffer *text)
{
    uint32_t method = M_VOID + (uint32_t)(size % (M_ASYNC_STRING - M_VOID + 1));
    cc_il_report report = {0}, same = {0};
    cc_il_verify(bytes, size, method, &il_module, &report);
    require(report.extent == cc_il_extent(bytes, size));
    require(report.extent <= size || has_error(&report));
    uint32_t mark = report.defects.size ? CC_ITEMS(&report.defects, cc_il_defect)->offset : 0;
    cc_il_list(bytes, size, cc_il_counterpart(bytes, size, mark, bytes, size), 4, NULL, text);
    exercise_round_trip(bytes, size, method, &report, text);

    cc_il_verify_rewrite(bytes, size, bytes, size, method, &il_module, &same);
    require(size == 0 || same.defects.size == 0);
    cc_il_report_free(&same);

    cc_il_map_entry map[2] = {{.old_offset = mark}, {(uint32_t)size, .new_offset = mark}};
    cc_il_verify_map(map, CC_LENGTH(map), bytes, size, bytes, size, &report);
    cc_il_verify(bytes, size, method, NULL, &same);
    cc_il_report_free(&report);
    cc_il_report_free(&same);
}

static void exercise_signature(const uint8_t *bytes, size_t size, cc_buffer *text)
{
    for (cc_il_blob_kind kind = 0; kind <= CC_IL_BLOB_INSTANTIATION; kind++) {
        cc_il_report report = {0};
        cc_il_verify_signature(bytes, size, kind, M_GENERIC, &il_module, &report);
        cc_il_report_free(&report);
    }
    uint16_t first;
    cc_il_print_signature(bytes, size, NULL, text);
    cc_il_print_type(bytes, size, NULL, text);
    cc_il_find_result(bytes, size, &(cc_il_result){0});
    cc_il_add_locals(bytes, size, &(cc_buffer){0}, 0, text, &first);
}

static void append_instruction(cc_buffer *code, uint8_t choice, uint8_t operand)
{
    uint32_t opcode = cc_il_describe(choice) ? choice
                      : choice % 4           ? CC_IL_LDLOC_S
                                             : CC_IL_ESCAPE << 8 | operand % 32U;
    const cc_il_opcode_info *info = cc_il_describe(opcode);
    if (!info)
        return;
    uint64_t value = info->operand == CC_IL_OPERAND_SWITCH ? 0 : operand % L_COUNT;
    if (info->operand == CC_IL_OPERAND_TYPE && operand % 4)
        value = T_CLASS + operand % 9U;
    else if (cc_il_is_token(info->operand))
        value = rows[operand % CC_LENGTH(rows)].token;
    else if (cc_il_is_branch(info->operand))
        value = (uint64_t)(int8_t)operand;
    cc_buffer_append(code, &(uint8_t){CC_IL_ESCAPE}, opcode >> 8 != 0);
    cc_buffer_append(code, &(uint8_t){(uint8_t)opcode}, 1);
    cc_buffer_append(code, &value, cc_il_operand_size(info->operand));
}

/* Few random bytes have a header that fits, tokens that exist and enough values on the stack, and
 * only such a body has its types followed. So the bytes also choose instructions, two to each. */
static cc_buffer body_chosen_by(const uint8_t *bytes, size_t size)
{
    uint32_t header[] = {0xff3003, 0, MANY_LOCALS};
    cc_buffer body = {0};
    cc_buffer_append(&body, header, sizeof header);
    for (unsigned local = 0; local < L_COUNT; local++)
        append_instruction(&body, CC_IL_LDLOC_S, (uint8_t)local);
    for (size_t i = 0; i + 1 < size; i += 2)
        append_instruction(&body, bytes[i], bytes[i + 1]);
    cc_buffer_append(&body, (const uint8_t[]){CC_IL_LDNULL, CC_IL_THROW}, 2);
    require(!body.failed);
    CC_ITEMS(&body, uint32_t)[1] = (uint32_t)(body.size - sizeof header);
    return body;
}

/* The two halves of the bytes choose an original and its rewrite. */
static void exercise_as_choices(const uint8_t *bytes, size_t size, cc_buffer *text)
{
    size_t half = size / 2;
    cc_buffer old = body_chosen_by(bytes, half);
    cc_buffer new = body_chosen_by(half ? bytes + half : bytes, size - half);
    const uint8_t *before = CC_ITEMS(&old, uint8_t), *after = CC_ITEMS(&new, uint8_t);
    exercise_body(after, new.size, text);
    cc_il_report report = {0};
    cc_il_verify_rewrite(before, old.size, after, new.size, M_SUM, &il_module, &report);
    uint32_t mark = cc_il_counterpart(after, new.size, (uint32_t) new.size / 2, before, old.size);
    require(mark == CC_IL_NOWHERE || mark < old.size);
    cc_il_report_free(&report);
    cc_buffer_free(&old);
    cc_buffer_free(&new);
}

void il_exercise(const uint8_t *bytes, size_t size)
{
    cc_buffer text = {0};
    exercise_body(bytes, size, &text);
    exercise_as_choices(bytes, size, &text);
    exercise_signature(bytes, size, &text);
    cc_buffer_free(&text);
}
