/* An event and its fields: their types, which come from the API table, and their encoding. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "trace/event_id.h"
#include "trace/text.h"

typedef enum cc_field_kind {
    /* One number. */
    CC_FIELD_NUMBER,
    CC_FIELD_BOOL,
    CC_FIELD_STATUS,
    CC_FIELD_ENUM,
    CC_FIELD_FLAGS,
    CC_FIELD_ADDRESS,
    CC_FIELD_VOLATILE, /* a number that differs from run to run */
    CC_FIELD_OS_THREAD,
    /* A symbol: the number of a name, or 0 for a null ID. */
    CC_FIELD_SYMBOL,
    CC_FIELD_THREAD,
    /* An address, and the symbol of what is there: an object's class or a code's function. */
    CC_FIELD_OBJECT,
    /* A length, and that many bytes. */
    CC_FIELD_TEXT,
    CC_FIELD_LISTING,
    CC_FIELD_BYTES,
    CC_FIELD_GUID,
} cc_field_kind;

typedef struct cc_member {
    const char *name; /* null ends a list */
    uint64_t value;
} cc_member;

typedef struct cc_field_type {
    const char *name;
    cc_field_kind kind;
    bool is_array;            /* a count, then that many values */
    const cc_member *members; /* of an enumeration */
} cc_field_type;

typedef struct cc_event_type {
    const char *name; /* null for a number that is no event's */
    unsigned field_count;
    cc_field_type fields[CC_MAX_FIELDS];
} cc_event_type;

extern const cc_event_type cc_event_types[CC_EVENT_LIMIT];

typedef struct cc_value {
    uint64_t number; /* or the length of `bytes` */
    uint32_t symbol;
    const char *bytes;
} cc_value;

typedef struct cc_field {
    const cc_field_type *type;
    cc_value value;          /* unless it is an array */
    uint64_t count;          /* of the array's values that are left */
    const uint8_t *at, *end; /* where those are */
} cc_field;

typedef struct cc_event {
    cc_event_id id;
    uint32_t thread;
    uint64_t sequence; /* 0 for a call record */
    uint64_t time;     /* nanoseconds since the trace began; 0 unless it is timed */
    const uint32_t
        *start; /* of a record's words in the trace, from which it can be decoded again */
    cc_field fields[CC_MAX_FIELDS];
} cc_event;

static inline cc_text cc_field_text(const cc_field *field)
{
    return (cc_text){field->value.bytes, field->value.number};
}

void cc_put_number(cc_buffer *record, uint64_t number);
void cc_put_bytes(cc_buffer *record, const void *bytes, size_t size);

/* Fills in the fields of `event`, whose id is set. Returns false if they do not fit its type, or
 * use a symbol above `last_symbol`. */
bool cc_event_decode(cc_event *event, const uint8_t *fields, size_t size, uint32_t last_symbol);
/* Takes the next value of an array; false when none is left. */
bool cc_field_next(cc_field *array, cc_value *value);
