/* Metadata tokens. */
#pragma once

/* A token's top byte is its table, and the rest its row. */
enum {
    CC_TABLE_TYPE_REF = 0x01,
    CC_TABLE_TYPE_DEF = 0x02,
    CC_TABLE_FIELD = 0x04,
    CC_TABLE_METHOD = 0x06,
    CC_TABLE_MEMBER_REF = 0x0a,
    CC_TABLE_SIGNATURE = 0x11,
    CC_TABLE_TYPE_SPEC = 0x1b,
    CC_TABLE_METHOD_SPEC = 0x2b,
    CC_TABLE_STRING = 0x70
};
#define CC_TOKEN_TABLE(token) ((token) >> 24)
#define CC_TOKEN_ROW(token) (0xffffffU & (token))
#define CC_TOKEN(table, row) ((unsigned)(table) << 24 | (row))
