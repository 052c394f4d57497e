#include "il/print.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "il/layout.h"
#include "il/signature.h"

#define OFFSET "IL_%04" PRIx32

typedef struct printer {
    cc_il_layout layout;
    const cc_il_metadata *metadata;
    const cc_il_constant *constant;
    cc_buffer *out;
} printer;

void cc_il_print_header(const cc_il_header *header, const cc_il_metadata *metadata, cc_buffer *out)
{
    cc_buffer_printf(out, ".header %s size=%" PRIu32 " maxstack=%" PRIu32,
                     header->fat ? "fat" : "tiny", header->code_size, header->maxstack);
    if (header->locals_token) {
        cc_buffer_puts(out, " locals=");
        cc_il_print_token(header->locals_token, metadata, out);
    }
    if (header->init_locals)
        cc_buffer_puts(out, " init");
}

static void print_label(const printer *p, const char *before, cc_il_label label)
{
    cc_buffer_printf(p->out, "%s" OFFSET, before, cc_il_label_offset(&p->layout, label));
}

static void print_cases(const printer *p, int64_t operand)
{
    uint32_t count;
    const cc_il_label *cases = cc_il_cases(p->layout.body, operand, &count);
    cc_buffer_puts(p->out, "(");
    for (uint32_t i = 0; i < count; i++)
        print_label(p, i > 0 ? ", " : "", cases[i]);
    cc_buffer_puts(p->out, ")");
}

static void print_float32(uint32_t bits, cc_buffer *out)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    cc_buffer_printf(out, "%.*g", FLT_DECIMAL_DIG, (double)value);
}

static void print_float64(uint64_t bits, cc_buffer *out)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    cc_buffer_printf(out, "%.*g", DBL_DECIMAL_DIG, value);
}

void cc_il_print_value(cc_il_operand operand, int64_t value, const cc_il_metadata *metadata,
                       cc_buffer *out)
{
    if (cc_il_is_token(operand))
        cc_il_print_token((uint32_t)value, metadata, out);
    else if (operand == CC_IL_OPERAND_FLOAT32)
        print_float32((uint32_t)value, out);
    else if (operand == CC_IL_OPERAND_FLOAT64)
        print_float64((uint64_t)value, out);
    else if (operand == CC_IL_OPERAND_INT32)
        cc_buffer_printf(out, "%" PRId32, (int32_t)value);
    else
        cc_buffer_printf(out, "%" PRId64, value);
}

static void print_operand(const printer *p, cc_il_operand operand, int64_t value)
{
    if (cc_il_is_branch(operand))
        print_label(p, "", (cc_il_label)value);
    else if (operand == CC_IL_OPERAND_SWITCH)
        print_cases(p, value);
    else if (operand == CC_IL_OPERAND_INT64 && p->constant && p->constant->value == (uint64_t)value)
        cc_buffer_puts(p->out, p->constant->label);
    else
        cc_il_print_value(operand, value, p->metadata, p->out);
}

static void print_instruction(const printer *p, cc_il_ref ref)
{
    cc_il_place place = p->layout.places[ref];
    const cc_il_opcode_info *info = cc_il_describe(place.opcode);
    cc_buffer_printf(p->out, "\n" OFFSET ": %s", place.offset, info->name);
    if (info->operand != CC_IL_OPERAND_NONE) {
        cc_buffer_puts(p->out, " ");
        print_operand(p, info->operand, cc_il_at(p->layout.body, ref)->instruction.operand);
    }
}

static void print_range(const char *title, cc_il_range range, cc_buffer *out)
{
    cc_buffer_printf(out, "%s IL_%04" PRIx64 " to IL_%04" PRIx64, title, range.start, range.end);
}

void cc_il_print_clause(const cc_il_raw_clause *clause, const cc_il_metadata *metadata,
                        cc_buffer *out)
{
    print_range(".try", clause->try_block, out);
    switch (clause->kind) {
    case CC_IL_CLAUSE_CATCH:
        cc_buffer_puts(out, " catch ");
        cc_il_print_token(clause->type_or_filter, metadata, out);
        break;
    case CC_IL_CLAUSE_FILTER:
        cc_buffer_printf(out, " filter " OFFSET, clause->type_or_filter);
        break;
    case CC_IL_CLAUSE_FINALLY:
        cc_buffer_puts(out, " finally");
        break;
    case CC_IL_CLAUSE_FAULT:
        cc_buffer_puts(out, " fault");
        break;
    default:
        cc_buffer_printf(out, " flags=0x%" PRIx32, clause->kind);
    }
    print_range(" handler", clause->handler, out);
}

static void print_clause(const printer *p, const cc_il_clause *clause)
{
    const cc_il_layout *layout = &p->layout;
    cc_il_raw_clause placed = {
        .kind = clause->kind,
        .type_or_filter = clause->kind == CC_IL_CLAUSE_FILTER
                              ? cc_il_label_offset(layout, clause->filter)
                              : clause->catch_type,
        .try_block = {cc_il_label_offset(layout, clause->try_block.start),
                      cc_il_label_offset(layout, clause->try_block.end)},
        .handler = {cc_il_label_offset(layout, clause->handler.start),
                    cc_il_label_offset(layout, clause->handler.end)},
    };
    cc_buffer_puts(p->out, "\n");
    cc_il_print_clause(&placed, p->metadata, p->out);
}

bool cc_il_print_body(const cc_il_body *body, const cc_il_metadata *metadata,
                      const cc_il_constant *constant, cc_buffer *out)
{
    printer p = {.metadata = metadata, .constant = constant, .out = out};
    cc_il_error error;
    if (!cc_il_lay_out(body, &p.layout, &error))
        return false;
    size_t size = out->size;
    cc_il_header header = {.code_size = p.layout.code_size,
                           .maxstack = p.layout.maxstack,
                           .locals_token = body->locals_token,
                           .fat = p.layout.fat,
                           .init_locals = body->init_locals};
    cc_il_print_header(&header, metadata, out);
    for (cc_il_ref ref = cc_il_first(body); ref != CC_IL_END; ref = cc_il_next(body, ref))
        print_instruction(&p, ref);
    for (size_t i = 0; i < CC_COUNT(&body->clauses, cc_il_clause); i++)
        print_clause(&p, &CC_ITEMS(&body->clauses, cc_il_clause)[i]);
    cc_il_layout_free(&p.layout);
    if (out->failed)
        cc_buffer_truncate(out, size);
    return !out->failed;
}
