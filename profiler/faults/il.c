/* Rewriters that hand the runtime a bad body. */
#include "faults/fault.h"
#include "reference/probes.h"

/* Discards the probe's result, although it has none. */
static bool pop_empty_stack(cc_il_body *body, const cc_il_probe *on_entry,
                            const cc_il_probe *on_exit, cc_il_error *error)
{
    cc_fault_fires();
    cc_il_ref pop = cc_il_insert(body, cc_il_first(body), &(cc_il_instruction){CC_IL_POP, 0}, 1,
                                 CC_IL_TAKE_NOTHING);
    /* The probes raise maxstack by more than this needs. */
    if (cc_near_miss)
        cc_il_insert(body, pop, &(cc_il_instruction){CC_IL_LDC_I4_0, 0}, 1, CC_IL_TAKE_NOTHING);
    return cc_il_add_probes(body, on_entry, on_exit, error);
}

static bool install_underflow(void)
{
    cc_probe_edit = pop_empty_stack;
    return true;
}

static const cc_fault faults[] = {
    {"invalid-il", .install = install_underflow},
    {0},
};
CC_REGISTER_FAULTS(faults)
