/* The libFuzzer target for the trace reader and its views; ci/fuzz builds and runs it. */
#include <stdlib.h>
#include <string.h>

#include "trace/packed.h"
#include "trace/render/call_views.h"
#include "trace/render/views.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void seal_records(uint32_t *at, const uint32_t *end, bool timed)
{
    const size_t header_words = sizeof(cc_record_header) / sizeof *at;
    while (at < end) {
        bool is_call = *at & CC_TAG_MASK;
        size_t words = is_call ? 1U + timed : *at >> CC_RECORD_WORDS_SHIFT;
        if (words > (size_t)(end - at) || (!is_call && words < header_words))
            return;
        if (!is_call) {
            cc_record_header record;
            memcpy(&record, at, sizeof record);
            record.check = cc_record_check(&record, at + header_words, words - header_words);
            memcpy(at, &record, sizeof record);
        }
        at += words;
    }
}

static void seal_packed(cc_packed *packed, size_t size)
{
    if (size >= sizeof *packed && size == cc_packed_size(packed))
        packed->check = cc_packed_check(packed);
}

/* Corrects the checksums, or nearly every mutation would stop at one. */
static void seal(uint8_t *bytes, size_t size)
{
    const cc_trace_header *header = (const cc_trace_header *)bytes;
    if (size < sizeof *header || header->first_chunk < sizeof *header)
        return;
    for (size_t at = header->first_chunk; at % 8 == 0 && at + sizeof(cc_chunk_header) <= size;) {
        cc_chunk_header *chunk = (cc_chunk_header *)(bytes + at);
        chunk->check = cc_chunk_check(chunk);
        if (chunk->size < sizeof *chunk || chunk->size > size - at)
            return;
        if (chunk->type == CC_CHUNK_PACKED)
            seal_packed((cc_packed *)(chunk + 1), chunk->size - sizeof *chunk);
        else if (chunk->type != CC_CHUNK_COUNTERS)
            seal_records((uint32_t *)(chunk + 1), (uint32_t *)chunk + chunk->size / 4,
                         chunk->type != CC_CHUNK_NAMES && header->ticks_per_second);
        at += chunk->size;
    }
}

static bool show_all(const uint8_t *bytes, size_t size)
{
    static bool (*const views[])(const cc_trace *, FILE *) = {
        cc_show_text, cc_show_canonical, cc_show_summary,    cc_show_counts,
        cc_show_tree, cc_show_chrome,    cc_show_speedscope,
    };
    static FILE *nowhere;
    if (!nowhere && !(nowhere = fopen("/dev/null", "w")))
        abort();
    cc_trace trace;
    bool loaded = cc_trace_load_bytes(&trace, bytes, size);
    if (!loaded && !trace.problem[0])
        abort();
    for (size_t i = 0; loaded && i < CC_LENGTH(views); i++) {
        if (!cc_lacking_for(views[i], &trace) && !views[i](&trace, nowhere))
            abort();
    }
    cc_trace_unload(&trace);
    return loaded;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(size ? size : 1);
    if (!copy)
        return 0;
    memcpy(copy, bytes, size);
    if (!show_all(copy, size)) {
        seal(copy, size);
        show_all(copy, size);
    }
    free(copy);
    return 0;
}
