#include "trace/format.h"

uint64_t cc_check_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

uint32_t cc_chunk_check(const cc_chunk_header *chunk)
{
    uint64_t hash = cc_check_mix(cc_check_mix(cc_check_mix(chunk->magic, chunk->type), chunk->size),
                                 chunk->thread);
    uint32_t index = chunk->type == CC_CHUNK_WINDOW ? 0 : chunk->index;
    return (uint32_t)cc_check_mix(cc_check_mix(hash, chunk->os_thread), index);
}

uint16_t cc_record_check(const cc_record_header *record, const uint32_t *fields, size_t words)
{
    uint64_t hash = cc_check_mix(cc_check_mix(words, record->event), record->sequence);
    for (size_t i = 0; i < words; i++)
        hash = cc_check_mix(hash, fields[i]);
    /* The top bits of a product are the ones that depend on all of its input. */
    return (uint16_t)(cc_check_mix(hash, 0) >> 48);
}
