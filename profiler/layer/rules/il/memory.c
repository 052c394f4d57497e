#include "layer/rules/il/memory.h"

#include "base/map.h"
#include "il/verify.h"
#include "layer/core/access.h"
#include "layer/core/attachment.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "os/memory.h"

enum {
    GUARD_SIZE = 256,
    GUARD_BYTE = 0xa6, /* no opcode */
    LARGEST_GUARDED = INT32_MAX,
};

typedef struct block {
    const uint8_t *start;
    uint32_t size;
    bool overrun;     /* and reported */
    cc_origin origin; /* of Alloc */
} block;

/* The runtime never frees a block. */
static cc_buffer blocks;
static cc_map by_start; /* to the index plus 1 */
static cc_lock blocks_lock = CC_LOCK_INITIALIZER;

static void make_room_for_guard(cc_call *request)
{
    uint32_t size = (uint32_t)request->arguments[0];
    /* The runtime gives nothing for no bytes. */
    if (size > 0 && size <= LARGEST_GUARDED)
        request->arguments[0] = size + GUARD_SIZE;
}

static void guard_block(cc_call *request)
{
    uint8_t *start = (uint8_t *)request->result;
    uint32_t size = (uint32_t)request->arguments[0] - GUARD_SIZE;
    if (!start || size > LARGEST_GUARDED - GUARD_SIZE)
        return;
    memset(start + size, GUARD_BYTE, GUARD_SIZE);
    block guarded = {start, size, .origin = cc_origin_of(request)};
    cc_lock_take(&blocks_lock);
    cc_buffer_append(&blocks, &guarded, sizeof guarded);
    if (!blocks.failed)
        cc_map_put(&by_start, (uintptr_t)start, CC_COUNT(&blocks, block));
    cc_lock_drop(&blocks_lock);
}

/* Call it with the lock held. */
static block *block_holding(const uint8_t *address)
{
    size_t after = cc_map_get(&by_start, (uintptr_t)address);
    if (after != 0)
        return &CC_ITEMS(&blocks, block)[after - 1];
    for (after = CC_COUNT(&blocks, block); after > 0; after--) {
        block *each = &CC_ITEMS(&blocks, block)[after - 1];
        if ((uintptr_t)address - (uintptr_t)each->start < each->size)
            return each;
    }
    return NULL;
}

cc_bytes cc_rest_of_block(const uint8_t *address)
{
    cc_lock_take(&blocks_lock);
    const block *found = block_holding(address);
    cc_bytes rest = {0};
    if (found)
        rest = (cc_bytes){address, (size_t)(found->start + found->size - address)};
    cc_lock_drop(&blocks_lock);
    return rest;
}

static size_t written_past(const block *guarded)
{
    size_t past = GUARD_SIZE;
    while (past > 0 && guarded->start[guarded->size + past - 1] == GUARD_BYTE)
        past--;
    return past;
}

/* Drops the lock. */
static bool check_guard(block *guarded, cc_finding finding)
{
    size_t past = guarded ? written_past(guarded) : 0;
    block seen = guarded ? *guarded : (block){0};
    if (past > 0)
        guarded->overrun = true;
    cc_lock_drop(&blocks_lock);
    if (!guarded)
        return false;
    cc_checked(CC_RULE_il_block_overrun);
    finding.rule = CC_RULE_il_block_overrun;
    finding.origin = seen.origin;
    if (past > 0 && !seen.overrun)
        cc_report(finding, "%s%zu byte%s written past the end of the %u that were allocated here",
                  past == GUARD_SIZE ? "at least " : "", past, past == 1 ? " was" : "s were",
                  seen.size);
    return past > 0;
}

bool cc_check_block(const uint8_t *address, cc_method_id method, bool contained)
{
    cc_lock_take(&blocks_lock);
    return check_guard(
        block_holding(address),
        (cc_finding){.module = method.module, .method = method.token, .contained = contained});
}

/* At the end of an attachment, while the addresses of the calls to Alloc still mean something. */
static void check_all_blocks(cc_call *last_callback)
{
    (void)last_callback;
    for (size_t i = 0;; i++) {
        cc_lock_take(&blocks_lock);
        bool exists = i < CC_COUNT(&blocks, block);
        check_guard(exists ? &CC_ITEMS(&blocks, block)[i] : NULL, (cc_finding){0});
        if (!exists)
            return;
    }
}

cc_bytes cc_readable_body(const uint8_t *address)
{
    const size_t longest_header = 60;
    size_t readable = 0, extent = 0;
    /* Half of a header gives no extent. */
    while ((readable < extent || readable < longest_header) &&
           cc_is_readable((uintptr_t)address + readable)) {
        readable += cc_to_page_end(address + readable);
        extent = cc_il_extent(address, readable);
    }
    /* Bytes with no header at all are still shown to the verifier, which says what is wrong. */
    size_t wanted = extent == 0 ? longest_header : extent;
    return (cc_bytes){address, wanted < readable ? wanted : readable};
}

static void check_blocks_if_failed(cc_call *initialize)
{
    if (!cc_subject_succeeded(initialize))
        check_all_blocks(initialize);
}

static void forget(void)
{
    /* A library that stayed in the process may still hold a block, and use it for a body. */
    if (!cc_subject_was_unmapped())
        return;
    cc_lock_take(&blocks_lock);
    cc_buffer_free(&blocks);
    cc_map_free(&by_start);
    cc_lock_drop(&blocks_lock);
}

static const cc_observer observers[] = {
    {CC_FORWARD, make_room_for_guard, CC_ONLY(CC_API_IMethodMalloc_Alloc)},
    {CC_NOTE_RESULT, guard_block, CC_ONLY(CC_API_IMethodMalloc_Alloc)},
    {CC_CONCLUDE, check_all_blocks, CC_ONLY(CC_ON_Shutdown, CC_ON_ProfilerDetachSucceeded)},
    {CC_CONCLUDE, check_blocks_if_failed, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
