#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

cc_text cc_text_of(const char *terminated)
{
    return (cc_text){terminated, terminated ? strlen(terminated) : 0};
}

bool cc_text_equal(cc_text a, cc_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.start, b.start, a.size) == 0);
}

bool cc_text_skip(cc_text *text, const char *prefix)
{
    size_t size = strlen(prefix);
    if (text->size == 0 || text->size < size || memcmp(text->start, prefix, size) != 0)
        return false;
    *text = (cc_text){text->start + size, text->size - size};
    return true;
}

cc_text cc_text_take(cc_text *text, char separator)
{
    cc_text all = *text;
    const char *found = all.size ? memchr(all.start, separator, all.size) : NULL;
    size_t size = found ? (size_t)(found - all.start) : all.size;
    *text = found ? (cc_text){found + 1, all.size - size - 1} : (cc_text){0};
    return (cc_text){all.start, size};
}

uint64_t cc_text_hex(cc_text text)
{
    char terminated[sizeof "0xffffffffffffffff"] = "";
    if (text.size > 0 && text.size < sizeof terminated)
        memcpy(terminated, text.start, text.size);
    return strtoull(terminated, NULL, 16);
}
