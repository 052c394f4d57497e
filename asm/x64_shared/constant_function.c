#include "asm/constant_function.h"

#include "asm/x64_shared/instructions.h"

bool cc_is_constant_function(uintptr_t address)
{
    bool is_constant = true;
    int depth = 0;
    for (int seen = 0; address && seen < CC_MOST_INSTRUCTIONS; seen++) {
        cc_effect effect = cc_step_over(&address);
        if (effect == CC_UNKNOWN_EFFECT)
            return false;
        if (effect == CC_RETURNS)
            return is_constant && depth == 0;
        if (effect == CC_SETS_CONSTANT || effect == CC_LOADS_VALUE)
            is_constant = effect == CC_SETS_CONSTANT;
        depth += (effect == CC_GROWS_STACK) - (effect == CC_SHRINKS_STACK);
    }
    return false;
}
