#include "base/unicode.h"

#include <string.h>

enum {
    FIRST_HIGH_SURROGATE = 0xd800,
    FIRST_LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 10,
    FIRST_SUPPLEMENTARY = 0x10000,
    LAST_CHARACTER = 0x10ffff,
    REPLACEMENT = 0xfffd,
};

/* By number of continuation bytes: the lowest character and the marker of the first byte. */
static const uint32_t lowest[] = {0, 0x80, 0x800, FIRST_SUPPLEMENTARY};
static const uint8_t marker[] = {0, 0xc0, 0xe0, 0xf0};

static void append_character(cc_buffer *out, uint32_t character)
{
    unsigned more = 3;
    while (character < lowest[more])
        more--;
    uint8_t bytes[4] = {(uint8_t)(marker[more] | character >> (6 * more))};
    for (unsigned i = 1; i <= more; i++)
        bytes[i] = (uint8_t)(0x80 | (character >> (6 * (more - i)) & 0x3f));
    cc_buffer_append(out, bytes, more + 1);
}

static bool is_surrogate(uint32_t unit, uint32_t first)
{
    return unit >> SURROGATE_BITS == first >> SURROGATE_BITS;
}

void cc_append_utf16_as_utf8(cc_buffer *out, const uint16_t *units, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t character = units[i];
        if (is_surrogate(character, FIRST_HIGH_SURROGATE) && i + 1 < count &&
            is_surrogate(units[i + 1], FIRST_LOW_SURROGATE)) {
            uint32_t high = character - FIRST_HIGH_SURROGATE;
            uint32_t low = (uint32_t)units[++i] - FIRST_LOW_SURROGATE;
            character = FIRST_SUPPLEMENTARY + (high << SURROGATE_BITS) + low;
        }
        append_character(out, character);
    }
}

static void append_unit(cc_buffer *out, uint32_t unit)
{
    cc_buffer_append(out, &(uint16_t){(uint16_t)unit}, sizeof(uint16_t));
}

void cc_append_utf8_as_utf16(cc_buffer *out, const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t character = cc_utf8_next(&text, end);
        if (character == CC_NOT_A_CHARACTER)
            character = REPLACEMENT;
        if (character >= FIRST_SUPPLEMENTARY) {
            character -= FIRST_SUPPLEMENTARY;
            append_unit(out, FIRST_HIGH_SURROGATE + (character >> SURROGATE_BITS));
            character = FIRST_LOW_SURROGATE + (character & ((1U << SURROGATE_BITS) - 1));
        }
        append_unit(out, character);
    }
    append_unit(out, 0);
}

size_t cc_utf16_length(const uint16_t *units, size_t limit)
{
    size_t length = 0;
    while (length < limit && units[length] != 0)
        length++;
    return length;
}

uint32_t cc_utf8_next(const char **at, const char *end)
{
    const uint8_t *bytes = (const uint8_t *)(*at)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    unsigned more = 3;
    while (bytes[0] < marker[more])
        more--;
    if (more == 0 || more > (size_t)(end - *at))
        return CC_NOT_A_CHARACTER;
    uint32_t character = (uint32_t)(bytes[0] - marker[more]);
    for (unsigned i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return CC_NOT_A_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    if (character < lowest[more] || character > LAST_CHARACTER)
        return CC_NOT_A_CHARACTER;
    *at += more;
    return character;
}
