#include "il/body.h"

bool cc_il_body_init(cc_il_body *body)
{
    *body = (cc_il_body){0};
    const cc_il_node end = {.original_offset = CC_IL_INSERTED};
    cc_buffer_append(&body->nodes, &end, sizeof end);
    return !body->nodes.failed;
}

void cc_il_body_free(cc_il_body *body)
{
    cc_buffer_free(&body->clauses);
    cc_buffer_free(&body->nodes);
    cc_buffer_free(&body->labels);
    cc_buffer_free(&body->cases);
    *body = (cc_il_body){0};
}

bool cc_il_body_failed(const cc_il_body *body)
{
    return body->clauses.failed || body->nodes.failed || body->labels.failed || body->cases.failed;
}

cc_il_label cc_il_label_at(cc_il_body *body, cc_il_ref ref, cc_il_role role)
{
    cc_il_label *label = &cc_il_at(body, ref)->labels[role];
    if (!*label) {
        cc_buffer_append(&body->labels, &ref, sizeof ref);
        if (!body->labels.failed)
            *label = (cc_il_label)CC_COUNT(&body->labels, cc_il_ref);
    }
    return *label;
}

bool cc_il_has_label(const cc_il_body *body, int64_t label)
{
    return label > 0 && (uint64_t)label <= CC_COUNT(&body->labels, cc_il_ref);
}

static cc_il_ref *attachment(const cc_il_body *body, cc_il_label label)
{
    return &CC_ITEMS(&body->labels, cc_il_ref)[label - 1];
}

cc_il_ref cc_il_resolve(const cc_il_body *body, cc_il_label label)
{
    return *attachment(body, label);
}

int64_t cc_il_add_cases(cc_il_body *body, const cc_il_label *targets, uint32_t count)
{
    size_t index = CC_COUNT(&body->cases, uint32_t);
    cc_buffer_append(&body->cases, &count, sizeof count);
    cc_buffer_append(&body->cases, targets, count * sizeof *targets);
    return (int64_t)index;
}

cc_il_label *cc_il_cases(const cc_il_body *body, int64_t operand, uint32_t *count)
{
    size_t total = CC_COUNT(&body->cases, uint32_t);
    *count = 0;
    if (operand < 0 || (uint64_t)operand >= total)
        return NULL;
    uint32_t *table = CC_ITEMS(&body->cases, uint32_t) + operand;
    if (table[0] >= total - (size_t)operand)
        return NULL;
    *count = table[0];
    return table + 1;
}

static void move_labels(cc_il_body *body, cc_il_ref from, cc_il_ref to, unsigned take)
{
    for (unsigned role = 0; role < CC_IL_ROLE_COUNT; role++) {
        cc_il_label label = cc_il_at(body, from)->labels[role];
        if (label && (take & 1U << role)) {
            *attachment(body, label) = to;
            cc_il_at(body, to)->labels[role] = label;
            cc_il_at(body, from)->labels[role] = 0;
        }
    }
}

cc_il_ref cc_il_insert(cc_il_body *body, cc_il_ref before, const cc_il_instruction *code,
                       size_t count, unsigned take)
{
    cc_il_ref first = (cc_il_ref)CC_COUNT(&body->nodes, cc_il_node);
    if (count > UINT32_MAX - first)
        body->nodes.failed = true;
    if (count == 0 || !cc_buffer_extend(&body->nodes, count * sizeof(cc_il_node)))
        return before;

    cc_il_ref previous = cc_il_at(body, before)->previous;
    for (cc_il_ref i = 0; i < count; i++) {
        *cc_il_at(body, first + i) = (cc_il_node){
            .instruction = code[i],
            .original_offset = CC_IL_INSERTED,
            .previous = previous,
            .next = before,
        };
        cc_il_at(body, previous)->next = first + i;
        previous = first + i;
    }
    cc_il_at(body, before)->previous = previous;
    move_labels(body, before, first, take);
    return first;
}
