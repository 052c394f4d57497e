#include "reference/heap_ranges.h"

#include <stdlib.h>

#include "base/map.h"
#include "log/events.h"
#include "log/symbols.h"
#include "os/mappings.h"
#include "trace/heap_runs.h"

typedef COR_PRF_GC_GENERATION_RANGE range;

HRESULT cc_add_collected_ranges(ICorProfilerInfo12 *info, cc_buffer *ranges)
{
    uint32_t room = 0, count = 0;
    HRESULT result = CC_CALL(info, GetGenerationBounds, 0, &room, NULL);
    if (FAILED(result))
        return result;
    size_t before = ranges->size;
    range *added = cc_buffer_extend(ranges, room * sizeof *added);
    result = added ? CC_CALL(info, GetGenerationBounds, room, &count, added) : E_OUTOFMEMORY;
    if (SUCCEEDED(result) && count > room)
        result = E_FAIL;
    cc_buffer_truncate(ranges, before + (SUCCEEDED(result) ? count * sizeof *added : 0));
    return result;
}

HRESULT cc_add_frozen_ranges(ICorProfilerInfo14 *info, cc_buffer *ranges)
{
    uint32_t room = 0, count = 0;
    HRESULT result = CC_CALL(info, GetNonGCHeapBounds, 0, &room, NULL);
    if (FAILED(result) || room == 0)
        return result;
    COR_PRF_NONGC_HEAP_RANGE *found = calloc(room, sizeof *found);
    result = found ? CC_CALL(info, GetNonGCHeapBounds, room, &count, found) : E_OUTOFMEMORY;
    for (uint32_t i = 0; SUCCEEDED(result) && i < count && i < room; i++) {
        range frozen = {CC_FROZEN_HEAP, found[i].start, found[i].length, found[i].reserved};
        cc_buffer_append(ranges, &frozen, sizeof frozen);
    }
    free(found);
    return result;
}

/* An event's arrays are a column each. */
#define ADD(column, type, value) cc_buffer_append(&(column), &(type){value}, sizeof(type))

static bool is_whole(const cc_buffer *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (columns[i].failed)
            return false;
    }
    return true;
}

static void free_columns(cc_buffer *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cc_buffer_free(&columns[i]);
}

bool cc_write_ranges(const cc_buffer *ranges)
{
    cc_buffer columns[4] = {0};
    uint32_t count = (uint32_t)CC_COUNT(ranges, range);
    for (uint32_t i = 0; i < count; i++) {
        const range *each = &CC_ITEMS(ranges, range)[i];
        ADD(columns[0], uint32_t, each->generation);
        ADD(columns[1], Address, each->start);
        ADD(columns[2], uintptr_t, each->length);
        ADD(columns[3], uintptr_t, each->reserved);
    }
    bool whole = !ranges->failed && is_whole(columns, CC_LENGTH(columns));
    if (whole)
        cc_log_HeapRanges(count, CC_ITEMS(&columns[0], uint32_t), CC_ITEMS(&columns[1], Address),
                          CC_ITEMS(&columns[2], uintptr_t), CC_ITEMS(&columns[3], uintptr_t));
    free_columns(columns, CC_LENGTH(columns));
    return whole;
}

/* The same few hundred names come at every collection, so each is written once. */
static uint32_t symbol_of_mapping(const char *name)
{
    static cc_map symbols;
    if (!*name)
        return 0;
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (const char *at = name; *at; at++)
        hash = (hash ^ (uint8_t)*at) * 0x100000001b3;
    uint32_t symbol = (uint32_t)cc_map_get(&symbols, hash);
    if (symbol == 0) {
        cc_description description = {0};
        cc_buffer_puts(&description.name, name);
        symbol = cc_symbol_for(&description);
        cc_map_put(&symbols, hash, symbol);
        cc_buffer_free(&description.name);
    }
    return symbol;
}

static void add_mapping(void *context, const cc_mapping *mapping)
{
    cc_buffer *columns = context;
    ADD(columns[0], Address, mapping->start);
    ADD(columns[1], uintptr_t, mapping->size);
    ADD(columns[2], BOOL, mapping->accessible);
    ADD(columns[3], uint32_t, symbol_of_mapping(mapping->name));
}

void cc_write_mappings(void)
{
    cc_buffer columns[4] = {0};
    if (cc_each_mapping(add_mapping, columns) && is_whole(columns, CC_LENGTH(columns)))
        cc_log_HeapMappings((uint32_t)CC_COUNT(&columns[0], Address),
                            CC_ITEMS(&columns[0], Address), CC_ITEMS(&columns[1], uintptr_t),
                            CC_ITEMS(&columns[2], BOOL), CC_ITEMS(&columns[3], uint32_t));
    free_columns(columns, CC_LENGTH(columns));
}
