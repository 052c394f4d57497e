#include "il_support.h"

#include <stdlib.h>
#include <string.h>

static bool append_token(void *context __attribute__((unused)), uint32_t token, cc_buffer *out)
{
    static const struct {
        uint32_t token;
        const char *name;
    } names[] = {
        {EXCEPTION, "Exception"}, {PAIR, "Pair"},          {FIELD, "App.count"},
        {WORK, "App.Work"},       {LOCALS, "(int32)"},     {PROBE_SIGNATURE, "void(int32)"},
        {SPEC, "Spec"},           {GREETING, "\"hello\""},
    };
    for (size_t i = 0; i < CC_LENGTH(names); i++) {
        if (names[i].token == token) {
            cc_buffer_puts(out, names[i].name);
            return true;
        }
    }
    return false;
}

const cc_il_metadata il_names = {.append_token = append_token};

uint8_t *il_copy(const void *bytes, size_t size)
{
    if (size == 0)
        return NULL;
    uint8_t *copy = malloc(size);
    if (!copy)
        abort();
    return memcpy(copy, bytes, size);
}

cc_il_body il_decode(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = il_copy(bytes, size);
    cc_il_body body;
    cc_il_error error;
    bool ok = cc_il_decode(copy, size, &body, &error);
    free(copy);
    il_assert_error(error, "no error");
    assert_true(ok);
    return body;
}

cc_buffer il_encode(const cc_il_body *body)
{
    cc_buffer bytes = {0};
    cc_il_error error;
    bool ok = cc_il_encode(body, &bytes, NULL, &error);
    il_assert_error(error, "no error");
    assert_true(ok);
    return bytes;
}

const uint8_t *il_bytes(const cc_buffer *buffer)
{
    return CC_ITEMS(buffer, const uint8_t);
}

cc_il_body il_empty_body(void)
{
    cc_il_body body;
    assert_true(cc_il_body_init(&body));
    return body;
}

cc_il_ref il_append(cc_il_body *body, cc_il_opcode opcode, int64_t operand)
{
    const cc_il_instruction instruction = {opcode, operand};
    return cc_il_insert(body, CC_IL_END, &instruction, 1, CC_IL_TAKE_NOTHING);
}

void il_insert_nops(cc_il_body *body, cc_il_ref before, size_t count, unsigned take)
{
    const cc_il_instruction nop = {CC_IL_NOP, 0};
    for (size_t i = 0; i < count; i++)
        cc_il_insert(body, before, &nop, 1, take);
}

void il_aim(cc_il_body *body, cc_il_ref branch, cc_il_ref target)
{
    cc_il_at(body, branch)->instruction.operand = cc_il_label_at(body, target, CC_IL_ROLE_TARGET);
}

cc_il_ref il_find(const cc_il_body *body, uint32_t offset)
{
    cc_il_ref ref = cc_il_first(body);
    while (ref != CC_IL_END && cc_il_at(body, ref)->original_offset != offset)
        ref = cc_il_next(body, ref);
    assert_int_not_equal(ref, CC_IL_END);
    return ref;
}

void il_assert_bytes(const cc_il_body *body, const uint8_t *expected, size_t size)
{
    cc_buffer bytes = il_encode(body);
    assert_int_equal(bytes.size, size);
    assert_memory_equal(bytes.data, expected, size);
    cc_buffer_free(&bytes);
}

static void assert_prints(const cc_il_body *body, const char *expected)
{
    cc_buffer text = {0};
    assert_true(cc_il_print_body(body, &il_names, NULL, &text));
    assert_string_equal(cc_buffer_text(&text), expected);
    cc_buffer_free(&text);
}

void il_assert_listing(const cc_il_body *body, const char *expected)
{
    assert_prints(body, expected);
    cc_buffer bytes = il_encode(body);
    cc_il_body again = il_decode(il_bytes(&bytes), bytes.size);
    assert_prints(&again, expected);
    cc_il_body_free(&again);
    cc_buffer_free(&bytes);
}

void il_assert_error(cc_il_error error, const char *expected)
{
    char storage[128];
    cc_buffer text = cc_buffer_over(storage, sizeof storage);
    cc_il_print_error(error, &text);
    assert_string_equal(cc_buffer_text(&text), expected);
    cc_buffer_free(&text);
}
