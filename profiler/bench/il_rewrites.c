#include "bench/il_rewrites.h"

#include <stdio.h>

#include "il/blob.h"
#include "il/counterpart.h"
#include "il/decode.h"
#include "il/encode.h"
#include "il/raw.h"
#include "il/verify.h"
#include "il/wrap.h"
#include "il/wrap_signature.h"

/* The module is read-only, so these two rows are laid over it. */
enum {
    NEW_LOCALS = 0x11ffffff,
    PROBE_SITE = 0x11fffffe
};

enum {
    MARKS_FOR_A_BODY = 4
};

static struct {
    const cc_il_tables *below;
    cc_buffer locals;
} overlay;

static cc_il_answer get_row(void *context, uint32_t token, cc_il_row *row)
{
    static const uint8_t site[] = {0x01, 2, CC_ELEMENT_VOID, CC_ELEMENT_INT32, CC_ELEMENT_NINT};
    if (token == PROBE_SITE)
        *row = (cc_il_row){site, .signature_size = sizeof site};
    else if (token == NEW_LOCALS)
        *row = (cc_il_row){CC_ITEMS(&overlay.locals, uint8_t),
                           .signature_size = (uint32_t)overlay.locals.size};
    else
        return overlay.below->get_row(context, token, row);
    return CC_IL_ANSWER_YES;
}

static cc_il_row row_of(const cc_surveyed *original, uint32_t token)
{
    cc_il_row row = {0};
    if (token != 0)
        original->tables->get_row(original->tables->context, token, &row);
    return row;
}

static const cc_il_instruction probe_code[] = {
    {CC_IL_LDC_I4_0, 0}, {CC_IL_LDC_I8, INT64_C(1) << 40}, {CC_IL_CONV_I, 0}, {CC_IL_DUP, 0},
    {CC_IL_LDIND_I, 0},  {CC_IL_CALLI, PROBE_SITE},
};
static const cc_il_probe probe = {probe_code, CC_LENGTH(probe_code), 3};

/* A rewriter: false if it does not apply to this body. `wrapper` has the new locals. */
typedef bool rewriter(const cc_surveyed *original, cc_il_body *body, const cc_il_wrapper *wrapper);

static bool add_probes(const cc_surveyed *original, cc_il_body *body, const cc_il_wrapper *wrapper)
{
    (void)original, (void)wrapper;
    return cc_il_add_probes(body, &probe, &probe, &(cc_il_error){0});
}

static bool wrap(const cc_surveyed *original, cc_il_body *body, const cc_il_wrapper *wrapper)
{
    (void)original;
    return !cc_il_wrap(body, wrapper);
}

static bool drop_result(const cc_surveyed *original, cc_il_body *body, const cc_il_wrapper *wrapper)
{
    cc_il_instruction store = cc_il_on_local(CC_IL_STLOC, wrapper->result);
    bool dropped = false;
    if (!wrapper->has_result || !wrap(original, body, wrapper))
        return false;
    for (cc_il_ref at = cc_il_first(body); at != CC_IL_END; at = cc_il_next(body, at)) {
        cc_il_instruction *each = &cc_il_at(body, at)->instruction;
        if (each->opcode == store.opcode && each->operand == store.operand) {
            *each = (cc_il_instruction){CC_IL_NOP, 0};
            dropped = true;
        }
    }
    return dropped;
}

static bool is_value_type(const cc_surveyed *original, uint32_t token)
{
    cc_il_type type;
    return CC_TOKEN_TABLE(token) != CC_TABLE_TYPE_SPEC &&
           original->tables->get_type(original->tables->context, token, &type) && type.value_type;
}

static bool remove_box(const cc_surveyed *original, cc_il_body *body, const cc_il_wrapper *wrapper)
{
    (void)wrapper;
    for (cc_il_ref at = cc_il_first(body); at != CC_IL_END; at = cc_il_next(body, at)) {
        cc_il_instruction *each = &cc_il_at(body, at)->instruction;
        if (each->opcode == CC_IL_BOX && is_value_type(original, (uint32_t)each->operand)) {
            *each = (cc_il_instruction){CC_IL_NOP, 0};
            return true;
        }
    }
    return false;
}

static bool store_this(const cc_surveyed *original, cc_il_body *body, const cc_il_wrapper *wrapper)
{
    cc_il_row method = row_of(original, original->method);
    if (!method.signature || !(*method.signature & CC_SIG_HAS_THIS) ||
        !is_value_type(original, method.parent))
        return false;
    const cc_il_instruction code[] = {{CC_IL_LDARG_0, 0},
                                      cc_il_on_local(CC_IL_STLOC, wrapper->thrown)};
    cc_il_insert(body, cc_il_first(body), code, CC_LENGTH(code), CC_IL_TAKE_NOTHING);
    body->locals_token = NEW_LOCALS;
    body->maxstack++;
    return true;
}

static bool prepare_locals(const cc_surveyed *original, const cc_il_body *body,
                           cc_il_wrapper *wrapper)
{
    cc_il_row method = row_of(original, original->method);
    cc_il_row locals = row_of(original, body->locals_token);
    cc_il_result result;
    if (!cc_il_result_of_type(cc_il_result_of_body(original->tables, &method), &result))
        return false;
    *wrapper =
        (cc_il_wrapper){probe, probe, NEW_LOCALS, .has_result = result.kind != CC_IL_RESULT_NONE};
    cc_buffer added = {0};
    cc_buffer_append(&added, &(uint8_t){CC_ELEMENT_OBJECT}, 1);
    cc_buffer_append(&added, result.type, wrapper->has_result ? result.size : 0);
    cc_buffer_truncate(&overlay.locals, 0);
    const char *trouble =
        cc_il_add_locals(locals.signature, locals.signature_size, &added,
                         wrapper->has_result ? 2 : 1, &overlay.locals, &wrapper->thrown);
    wrapper->result = (uint16_t)(wrapper->thrown + 1);
    cc_buffer_free(&added);
    return !trouble;
}

static bool returns_at(const cc_surveyed *original, uint32_t offset)
{
    cc_il_header header;
    cc_il_read_header(original->bytes, original->size, &header, &(cc_il_error){0});
    return offset != CC_IL_NOWHERE && original->bytes[header.size + offset] == CC_IL_RET;
}

static uint32_t true_counterpart(const cc_buffer *map, uint32_t offset)
{
    for (size_t i = 0; i < CC_COUNT(map, cc_il_mapping); i++) {
        if (CC_ITEMS(map, cc_il_mapping)[i].new_offset == offset)
            return CC_ITEMS(map, cc_il_mapping)[i].old_offset;
    }
    return CC_IL_NOWHERE;
}

/* Beside the instruction that took its place, a `ret` is rightly marked for the `leave` after that
 * store, and for the wrapper's own `ret`. */
static void check_marks(const cc_surveyed *original, const cc_buffer *after, const cc_buffer *map,
                        cc_rewrite_totals *sum)
{
    cc_buffer all = {0};
    cc_il_read_code(CC_ITEMS(after, uint8_t), after->size, &(cc_il_header){0}, &all);
    size_t count = CC_COUNT(&all, cc_il_raw_instruction);
    for (uint64_t i = 0; i < MARKS_FOR_A_BODY; i++) {
        const cc_il_raw_instruction *each = &CC_ITEMS(
            &all, cc_il_raw_instruction)[(cc_mix(original->method, i << 32) >> 8) % count];
        uint32_t truth = true_counterpart(map, each->offset);
        uint32_t mark = cc_il_counterpart(CC_ITEMS(after, uint8_t), after->size, each->offset,
                                          original->bytes, original->size);
        sum->marks.made += truth != CC_IL_NOWHERE;
        sum->marks.found += truth != CC_IL_NOWHERE && mark == truth;
        if (truth == CC_IL_NOWHERE && returns_at(original, mark) && each->offset > 0)
            truth = each->opcode == CC_IL_RET ? mark : true_counterpart(map, each[-1].offset);
        if (mark != CC_IL_NOWHERE && mark != truth) {
            sum->wrong_marks++;
            printf("%s 0x%08x: IL_%04x is wrongly matched with IL_%04x\n", original->assembly,
                   original->method, each->offset, mark);
        }
    }
    cc_buffer_free(&all);
}

/* `expected` has a bit for each kind of defect that would be right, and is 0 for a sound rewrite.
 */
static void judge(const cc_surveyed *original, const cc_buffer *after, uint32_t expected,
                  cc_trials *trials)
{
    cc_il_tables tables = *original->tables;
    tables.get_row = get_row;
    cc_il_report report = {0};
    cc_il_verify_rewrite(original->bytes, original->size, CC_ITEMS(after, uint8_t), after->size,
                         original->method, &tables, &report);
    const cc_il_defect *first =
        report.defects.size ? CC_ITEMS(&report.defects, cc_il_defect) : NULL;
    trials->made++;
    trials->found += first && (!expected || (!first->tolerated && expected >> first->kind & 1));
    if (first && !expected)
        printf("%s 0x%08x: after a sound rewrite: %s\n", original->assembly, original->method,
               first->message);
    cc_il_report_free(&report);
}

static void try_rewriter(const cc_surveyed *original, rewriter *rewrite, uint32_t expected,
                         cc_trials *trials, cc_rewrite_totals *sum)
{
    cc_il_body body;
    cc_il_wrapper wrapper;
    cc_il_error error;
    cc_buffer after = {0}, map = {0};
    if (cc_il_decode(original->bytes, original->size, &body, &error) &&
        prepare_locals(original, &body, &wrapper) && rewrite(original, &body, &wrapper) &&
        cc_il_encode(&body, &after, &map, &error)) {
        judge(original, &after, expected, trials);
        if (!expected)
            check_marks(original, &after, &map, sum);
    }
    cc_il_body_free(&body);
    cc_buffer_free(&after);
    cc_buffer_free(&map);
}

void cc_survey_rewrites(const cc_surveyed *original, cc_rewrite_totals *sum)
{
    const uint32_t no_object = 1U << CC_IL_DEFECT_NOT_AN_OBJECT;
    overlay.below = original->tables;
    try_rewriter(original, add_probes, 0, &sum->sound, sum);
    try_rewriter(original, wrap, 0, &sum->sound, sum);
    try_rewriter(original, drop_result, 1U << CC_IL_DEFECT_RESULT_DROPPED, &sum->dropped_result,
                 sum);
    try_rewriter(original, remove_box, no_object | 1U << CC_IL_DEFECT_STACK_TYPE, &sum->missing_box,
                 sum);
    try_rewriter(original, store_this, no_object, &sum->this_as_object, sum);
}

static void print_trials(const char *name, cc_trials trials)
{
    printf("%s.made %zu\n%s.found %zu\n", name, trials.made, name, trials.found);
}

void cc_print_rewrite_totals(const cc_rewrite_totals *sum)
{
    print_trials("sound", sum->sound);
    print_trials("dropped-result", sum->dropped_result);
    print_trials("missing-box", sum->missing_box);
    print_trials("this-as-object", sum->this_as_object);
    print_trials("marks", sum->marks);
    printf("marks.wrong %zu\n", sum->wrong_marks);
}
