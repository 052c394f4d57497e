/* Samples of all that the subject holds, taken as things die. Its user keeps other threads out. A
 * zeroed struct is an empty ledger. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "layer/watch/leak/holdings.h"
#include "layer/watch/leak/trend.h"

enum {
    CC_MOST_SAMPLES = 120,
    /* Stands for the sum of all stacks. A vector's block moves to whichever stack made it grow. */
    CC_ALL_STACKS = CC_MOST_STACKS
};

typedef struct cc_account {
    cc_resource resource;
    cc_stack stack;
    cc_trend trend; /* for the ledger's user to set */
    int64_t first_blocks, last_blocks;
    int64_t amounts[CC_MOST_SAMPLES];
} cc_account;

typedef struct cc_ledger {
    size_t samples;
    uint32_t events[CC_MOST_SAMPLES];
    cc_buffer accounts; /* of cc_account * */
    cc_map by_key;
} cc_ledger;

#define CC_EACH_ACCOUNT(each, ledger)                                                              \
    for (cc_account **at = CC_ITEMS(&(ledger)->accounts, cc_account *), *(each);                   \
         at &&                                                                                     \
         at < CC_ITEMS(&(ledger)->accounts, cc_account *) +                                        \
                  CC_COUNT(&(ledger)->accounts, cc_account *) &&                                   \
         ((each) = *at);                                                                           \
         at++)

/* In a full ledger, it takes the place of the last one. */
void cc_ledger_sample(cc_ledger *ledger, uint32_t events);
void cc_ledger_free(cc_ledger *ledger);

/* This ledger's account of the same holding, or null. */
const cc_account *cc_account_like(const cc_ledger *ledger, const cc_account *other);
cc_course cc_course_of(const cc_ledger *ledger, const cc_account *account);
/* Gives each account its trend, and returns the set of them, with a bit for each. */
unsigned cc_ledger_judge(cc_ledger *ledger, cc_trend (*judge)(const cc_course *, uint32_t),
                         uint32_t bound);

static inline int64_t cc_gain_of(const cc_ledger *ledger, const cc_account *account)
{
    return account->amounts[ledger->samples - 1] - account->amounts[0];
}
