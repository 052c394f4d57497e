#include "trace/counter_labels.h"

static const char *const prefixes[] = {
    [CC_COUNTS_CALLBACK] = "callback ",
    [CC_COUNTS_API] = "api ",
    [CC_COUNTS_HOOK] = "hook ",
    [CC_COUNTS_MASK] = "mask ",
    [CC_COUNTS_LOAD] = "load ",
    [CC_COUNTS_CHECKS] = "rule ",
    [CC_COUNTS_DROPPED_ERRORS] = "dropped errors",
    [CC_COUNTS_DROPPED_WARNINGS] = "dropped warnings",
    [CC_COUNTS_DROPPED_COUNTERS] = "labels dropped",
    [CC_COUNTS_SITE] = "site ",
    [CC_COUNTS_CALLS_IN_NO_LIBRARY] = "sites in no library",
    [CC_COUNTS_OPENING] = "opening ",
    [CC_COUNTS_INJECTED] = "injected ",
};

/* "API RESULT OFFSET LIBRARY", with "-" for no result. */
static void read_site(cc_counter_meaning *site, cc_text rest)
{
    site->name = cc_text_take(&rest, ' ');
    cc_text result = cc_text_take(&rest, ' ');
    if (!cc_text_equal(result, cc_text_of("-")))
        site->detail = result;
    site->offset = cc_text_hex(cc_text_take(&rest, ' '));
    site->place = rest;
}

/* "KIND METHOD". Two kinds have a variant, as in "info-14" and "shutdown-entry". */
static void read_opening(cc_counter_meaning *opening, cc_text rest)
{
    cc_text kind = opening->name = cc_text_take(&rest, ' ');
    opening->place = rest;
    if (cc_text_skip(&kind, "info-"))
        opening->name = cc_text_of("older-info");
    else if (cc_text_skip(&kind, "shutdown-"))
        opening->name = cc_text_of("shutdown");
    else
        return;
    opening->detail = kind;
}

void cc_read_counter_label(cc_buffer *meanings, uint32_t symbol, cc_text label)
{
    while (label.size > 0) {
        cc_text line = cc_text_take(&label, '\n');
        cc_counted counts = 0;
        while (counts < CC_LENGTH(prefixes) && !cc_text_skip(&line, prefixes[counts]))
            counts++;
        cc_counter_meaning meaning = {symbol, counts, .name = line};
        if (counts == CC_COUNTS_SITE)
            read_site(&meaning, line);
        else if (counts == CC_COUNTS_OPENING)
            read_opening(&meaning, line);
        if (counts < CC_LENGTH(prefixes))
            cc_buffer_append(meanings, &meaning, sizeof meaning);
    }
}
