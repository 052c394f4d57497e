/* Bodies whose header, instructions or stack are wrong. */
#include "faults/forgery.h"
#include "il/format.h"

static void header_without_size(cc_forgery *f)
{
    f->flags &= CC_WRONG_OR(0x0fff, 0xffff);
    CC_CODE(f, CC_SUM, CC_IL_RET);
}

static void deliver_with_tiny_header(const cc_forgery *f, const cc_buffer *fat)
{
    (void)fat;
    cc_buffer body = {0};
    cc_buffer_append(&body,
                     CC_BYTES((uint8_t)(f->code.size << CC_IL_TINY_TAG_BITS | CC_IL_TINY_TAG)));
    cc_buffer_append(&body, f->code.data, f->code.size);
    cc_hand_over(f, &body);
    cc_buffer_free(&body);
}

static void tiny_header_overflow(cc_forgery *f)
{
    cc_buffer_extend(&f->code, CC_WRONG_OR(60, 59)); /* nop is 0 */
    CC_CODE(f, CC_SUM, CC_IL_RET);
    f->deliver = deliver_with_tiny_header;
}

static void operand_too_wide(cc_forgery *f)
{
    CC_CODE(f, CC_WRONG_OR(CC_IL_LDC_I4_S, CC_IL_LDC_I4), CC_U32(0xa601), CC_IL_POP, CC_SUM,
            CC_IL_RET);
}

static void stale_branch(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDARG_0, CC_IL_BRFALSE_S, CC_WRONG_OR(1, 7));
    CC_CODE(f, CC_IL_LDC_I4, CC_U32(1), CC_IL_POP, CC_IL_NOP, CC_SUM, CC_IL_RET);
}

static void switch_from_its_start(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDARG_0, CC_IL_SWITCH, CC_U32(1), CC_U32(CC_WRONG_OR(9, 0)), CC_SUM,
            CC_IL_RET);
}

static void pop_empty_stack(cc_forgery *f)
{
    CC_CODE(f, CC_WRONG_OR(CC_IL_NOP, CC_IL_LDC_I4_0), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void branch_past_argument(cc_forgery *f)
{
    CC_CODE(f, CC_SUM, CC_IL_LDARG_0, CC_IL_BRFALSE_S, CC_WRONG_OR(2, 1), CC_IL_NOP);
    CC_CODE(f, CC_IL_LDC_I4_0, CC_IL_POP, CC_IL_RET);
}

static void maxstack_not_raised(cc_forgery *f)
{
    f->maxstack = CC_WRONG_OR(2, 3);
    CC_CODE(f, CC_SUM, CC_SUM, CC_IL_POP, CC_IL_RET);
}

static void maxstack_from_garbage(cc_forgery *f)
{
    f->maxstack = CC_WRONG_OR(0xcdcd, 1000);
    CC_CODE(f, CC_SUM, CC_IL_RET);
}

static void result_left_on_stack(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDC_I4_0, CC_WRONG_OR(CC_IL_NOP, CC_IL_POP), CC_SUM, CC_IL_RET);
}

static void return_dropped(cc_forgery *f)
{
    CC_CODE(f, CC_SUM, CC_WRONG_OR(CC_IL_NOP, CC_IL_RET));
}

static void probe_after_tail_call(cc_forgery *f)
{
    mdToken max = cc_refer_to_method(f, u"System.Math", u"Max", CC_BYTES(0, 2, 0x08, 0x08, 0x08));
    CC_CODE(f, CC_SUM, CC_IL_DUP);
    if (cc_near_miss)
        CC_CODE(f, CC_IL_NOP);
    CC_CODE(f, CC_LONG(CC_IL_TAIL), CC_IL_CALL, CC_U32(max));
    if (!cc_near_miss)
        CC_CODE(f, CC_IL_NOP);
    CC_CODE(f, CC_IL_RET);
}

static void constrained_left_behind(cc_forgery *f)
{
    mdToken type = cc_refer_to_type(f, 0, u"System.Int32");
    CC_CODE(f, CC_IL_LDARGA_S, 0);
    if (cc_near_miss) {
        mdToken hash = cc_refer_to_method(f, u"System.Object", u"GetHashCode",
                                          CC_BYTES(CC_SIG_HAS_THIS, 0, 0x08));
        CC_CODE(f, CC_LONG(CC_IL_CONSTRAINED), CC_U32(type), CC_IL_CALLVIRT, CC_U32(hash));
    } else {
        mdToken helper =
            cc_refer_to_method(f, u"System.Math", u"Sign", CC_BYTES(0, 1, 0x08, CC_ELEMENT_NINT));
        CC_CODE(f, CC_LONG(CC_IL_CONSTRAINED), CC_U32(type), CC_IL_CALL, CC_U32(helper));
    }
    CC_CODE(f, CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void probe_after_prefix(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDARGA_S, 0);
    if (cc_near_miss)
        CC_CODE(f, CC_IL_NOP, CC_LONG(CC_IL_VOLATILE));
    else
        CC_CODE(f, CC_LONG(CC_IL_VOLATILE), CC_IL_NOP);
    CC_CODE(f, CC_IL_LDIND_I4, CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void prefix_twice(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDARGA_S, 0, CC_LONG(CC_IL_VOLATILE));
    if (!cc_near_miss)
        CC_CODE(f, CC_LONG(CC_IL_VOLATILE));
    CC_CODE(f, CC_IL_LDIND_I4, CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void underflow_in_dead_code(cc_forgery *f)
{
    CC_CODE(f, CC_SUM, CC_IL_RET, CC_WRONG_OR(CC_IL_NOP, CC_IL_LDC_I4_0), CC_IL_POP, CC_SUM,
            CC_IL_RET);
}

static void map_out_of_order(cc_forgery *f)
{
    CC_CODE(f, CC_IL_NOP, CC_SUM, CC_IL_RET);
    COR_IL_MAP map[] = {{0, 1, true}, {CC_WRONG_OR(3, 2), CC_WRONG_OR(4, 3), true}, {2, 3, true}};
    CC_CALL(cc_runtime, SetILInstrumentedCodeMap, f->function, true, CC_LENGTH(map), map);
}

static void valid_but_wrong_il(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDARG_0, CC_WRONG_OR(CC_IL_LDARG_0, CC_IL_LDARG_1), CC_IL_ADD, CC_IL_RET);
}

static const cc_fault faults[] = {
    {"header-without-size", .forge = header_without_size},
    {"tiny-header-overflow", .forge = tiny_header_overflow},
    {"operand-too-wide", .forge = operand_too_wide},
    {"stale-branch", .forge = stale_branch},
    {"switch-from-its-start", .forge = switch_from_its_start},
    {"pop-empty-stack", .forge = pop_empty_stack},
    {"branch-past-argument", .forge = branch_past_argument},
    {"maxstack-not-raised", .forge = maxstack_not_raised},
    {"maxstack-from-garbage", .forge = maxstack_from_garbage},
    {"result-left-on-stack", .forge = result_left_on_stack},
    {"return-dropped", .forge = return_dropped},
    {"probe-after-tail-call", .forge = probe_after_tail_call},
    {"constrained-left-behind", .forge = constrained_left_behind},
    {"probe-after-prefix", .forge = probe_after_prefix},
    {"prefix-twice", .forge = prefix_twice},
    {"underflow-in-dead-code", .forge = underflow_in_dead_code},
    {"map-out-of-order", .forge = map_out_of_order},
    {"valid-but-wrong-il", .forge = valid_but_wrong_il},
    {0},
};
CC_REGISTER_FAULTS(faults)
