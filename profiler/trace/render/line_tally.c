#include "trace/render/line_tally.h"

#include "base/hash.h"

enum {
    LONG_LINE = 4096,
    MOST_RECENT_LINES = 8192,
    MOST_RECENT_BYTES = 500 * 1024,
};

typedef struct counted_line {
    size_t start, size; /* in `texts` */
    uint32_t rank;
    uint64_t repeats;
} counted_line;

static void move_to_long_line(cc_line_tally *tally)
{
    cc_sink_put((cc_sink){.store = tally->store, .rope = &tally->long_line}, &tally->line);
    cc_buffer_truncate(&tally->line, 0);
}

void cc_tally_make_room(cc_line_tally *tally)
{
    if (tally->line.size >= LONG_LINE)
        move_to_long_line(tally);
}

static void store_recent(cc_line_tally *tally)
{
    tally->store->failed |= tally->recent.failed || tally->texts.failed;
    for (size_t i = 0; !tally->store->failed && i < CC_COUNT(&tally->recent, counted_line); i++) {
        const counted_line *each = &CC_ITEMS(&tally->recent, counted_line)[i];
        cc_block block = {.rank = each->rank, .repeats = each->repeats};
        cc_rope_append(tally->store, &block.text, tally->texts.data + each->start, each->size);
        cc_blocks_add(tally->store, &tally->blocks, &block);
    }
    cc_buffer_free(&tally->recent);
    cc_buffer_free(&tally->texts);
    cc_map_free(&tally->places);
}

static void count_line(cc_line_tally *tally, uint32_t rank)
{
    const cc_buffer *line = &tally->line;
    uint64_t hash = cc_hash(CC_HASH_START + rank, line->data, line->size);
    uint64_t place = cc_map_get(&tally->places, hash);
    counted_line *like = place ? &CC_ITEMS(&tally->recent, counted_line)[place - 1] : NULL;
    if (like && like->rank == rank && like->size == line->size &&
        memcmp(tally->texts.data + like->start, line->data, line->size) == 0) {
        like->repeats++;
        return;
    }
    counted_line first = {.start = tally->texts.size, .size = line->size, .rank = rank};
    cc_buffer_append(&tally->recent, &first, sizeof first);
    cc_buffer_append(&tally->texts, line->data, line->size);
    size_t count = CC_COUNT(&tally->recent, counted_line);
    if (tally->recent.failed || tally->texts.failed || !cc_map_put(&tally->places, hash, count) ||
        count == MOST_RECENT_LINES || tally->texts.size >= MOST_RECENT_BYTES)
        store_recent(tally);
}

void cc_tally_end_line(cc_line_tally *tally, uint32_t rank)
{
    if (tally->long_line.size > 0 || tally->line.failed) {
        move_to_long_line(tally);
        cc_blocks_add(tally->store, &tally->blocks,
                      &(cc_block){.rank = rank, .text = tally->long_line});
        tally->long_line = (cc_rope){0};
    } else {
        count_line(tally, rank);
        cc_buffer_truncate(&tally->line, 0);
    }
}

void cc_tally_drain(cc_line_tally *tally, cc_sink out)
{
    store_recent(tally);
    cc_buffer_free(&tally->line);
    cc_blocks_drain(tally->store, &tally->blocks, out);
}
