/* A rope is a chain of pieces, each followed by the offset of the next. A piece's size follows
 * from the number of bytes before it, so it is not stored. */
#include "trace/spill/rope.h"

#include <string.h>

enum {
    SMALLEST_PIECE = 120,
    LARGEST_PIECE = 64 * 1024,
    COMPARED_AT_ONCE = 128,
    COPIED_AT_ONCE = 4096,
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t piece_after(uint64_t bytes)
{
    return smaller(SMALLEST_PIECE + bytes / 2, LARGEST_PIECE);
}

static void add_piece(cc_store *store, cc_rope *rope)
{
    rope->room = piece_after(rope->size);
    uint64_t piece = cc_store_take(store, rope->room + sizeof piece);
    if (rope->size == 0)
        rope->first = piece;
    else
        cc_store_write(store, rope->end, &piece, sizeof piece);
    rope->end = piece;
}

void cc_rope_append(cc_store *store, cc_rope *rope, const void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        if (rope->room == 0)
            add_piece(store, rope);
        part = smaller(size - done, rope->room);
        cc_store_write(store, rope->end, (const char *)bytes + done, part);
        rope->size += part;
        rope->end += part;
        rope->room -= part;
    }
}

cc_rope_reader cc_rope_open(cc_store *store, const cc_rope *rope)
{
    return (cc_rope_reader){store, rope->size, 0, rope->first, piece_after(0)};
}

size_t cc_rope_read(cc_rope_reader *reader, void *bytes, size_t size)
{
    size = smaller(size, reader->size - reader->done);
    for (size_t done = 0, part; done < size; done += part) {
        if (reader->room == 0) {
            cc_store_read(reader->store, reader->at, &reader->at, sizeof reader->at);
            reader->room = piece_after(reader->done);
        }
        part = smaller(size - done, reader->room);
        cc_store_read(reader->store, reader->at, (char *)bytes + done, part);
        reader->done += part;
        reader->at += part;
        reader->room -= part;
    }
    return reader->store->failed ? 0 : size;
}

int cc_rope_compare(cc_store *store, const cc_rope *a, const cc_rope *b)
{
    cc_rope_reader first = cc_rope_open(store, a), second = cc_rope_open(store, b);
    for (;;) {
        char of_first[COMPARED_AT_ONCE], of_second[COMPARED_AT_ONCE];
        size_t common = smaller(cc_rope_read(&first, of_first, sizeof of_first),
                                cc_rope_read(&second, of_second, sizeof of_second));
        int order = memcmp(of_first, of_second, common);
        if (order != 0 || common < COMPARED_AT_ONCE)
            return order ? order : (a->size > b->size) - (a->size < b->size);
    }
}

static void put_bytes(cc_sink sink, const void *bytes, size_t size)
{
    if (sink.file)
        (void)fwrite(bytes, 1, size, sink.file);
    else
        cc_rope_append(sink.store, sink.rope, bytes, size);
}

void cc_sink_put(cc_sink sink, const cc_buffer *text)
{
    sink.store->failed |= text->failed;
    put_bytes(sink, cc_buffer_text(text), text->size);
}

void cc_sink_puts(cc_sink sink, const char *text)
{
    put_bytes(sink, text, strlen(text));
}

void cc_sink_copy(cc_sink sink, cc_store *from, const cc_rope *rope)
{
    cc_rope_reader reader = cc_rope_open(from, rope);
    char bytes[COPIED_AT_ONCE];
    for (size_t size; (size = cc_rope_read(&reader, bytes, sizeof bytes)) > 0;)
        put_bytes(sink, bytes, size);
}
