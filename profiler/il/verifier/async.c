/* Runtime-async methods: what their bodies return, and where an await may stand.
 *
 * Such a method is declared to return a task, but its body returns the bare result, and the runtime
 * makes the task. The JIT checks none of the rules for awaits. It compiles a misplaced one, which
 * then works until the first time that it has to suspend. */
#include "il/verifier/async.h"

#include "il/body.h"
#include "il/signature.h"

enum {
    IMPL_SYNCHRONIZED = 0x20
};

static const uint8_t nothing[] = {CC_ELEMENT_VOID};

bool cc_il_is_task(const cc_il_tables *tables, uint32_t token)
{
    uint32_t table = CC_TOKEN_TABLE(token);
    return tables && (table == CC_TABLE_TYPE_DEF || table == CC_TABLE_TYPE_REF) &&
           tables->is_task(tables->context, token);
}

static cc_il_blob declared_result(const cc_il_row *method)
{
    cc_il_blob blob = {method->signature, .left = method->signature_size};
    cc_il_take_method_head(&blob);
    cc_il_skip_modifiers(&blob);
    return blob;
}

/* The core library's own helpers have the flag and no task. They return what they declare. */
cc_il_blob cc_il_result_of_body(const cc_il_tables *tables, const cc_il_row *method)
{
    cc_il_blob declared = declared_result(method), blob = declared;
    bool is_generic = cc_il_accept(&blob, CC_ELEMENT_GENERIC);
    if (!(method->impl_flags & CC_IL_IMPL_ASYNC) ||
        !(cc_il_accept(&blob, CC_ELEMENT_CLASS) || cc_il_accept(&blob, CC_ELEMENT_VALUETYPE)) ||
        !cc_il_is_task(tables, cc_il_take_type_token(&blob)))
        return declared;
    if (!is_generic)
        return (cc_il_blob){nothing, .left = sizeof nothing};
    cc_il_take_number(&blob);
    return blob;
}

void cc_il_read_result(cc_il_checker *checker, const cc_il_row *method)
{
    checker->is_async = method->impl_flags & CC_IL_IMPL_ASYNC;
    checker->result = cc_il_result_of_body(checker->tables, method);
    checker->hides_task = checker->result.at != declared_result(method).at;
}

void cc_il_explain_result(const cc_il_checker *checker, cc_il_defect *defect, bool expects_task)
{
    if (!defect || !checker->hides_task)
        return;
    cc_buffer note = {0};
    cc_buffer_puts(&note, "; the method is runtime-async, so its body returns ");
    if (cc_il_peek(&checker->result) == CC_ELEMENT_VOID)
        cc_buffer_puts(&note, "nothing");
    else
        cc_il_print_type(checker->result.at, checker->result.left, cc_il_names_of(checker), &note);
    /* By these words the harness takes such defects for one cause, whatever their types. */
    cc_il_extend_message(defect, cc_il_name_from(cc_buffer_text(&note)).text,
                         expects_task ? ", not a task" : "");
    cc_buffer_free(&note);
    if (expects_task)
        defect->advice =
            "The runtime makes the task of a method with the implementation flag 0x2000. "
            "In its body, treat Task and ValueTask as void, and Task<T> and ValueTask<T> "
            "as T.";
}

static bool is_synchronized(const cc_il_checker *checker)
{
    cc_il_row method;
    cc_il_get_row(checker, checker->method, &method);
    return method.impl_flags & IMPL_SYNCHRONIZED;
}

static void flag_await(const cc_il_checker *checker, const cc_il_step *step, const char *where,
                       const char *advice)
{
    cc_il_advise(
        cc_il_flag(checker, CC_IL_DEFECT_AWAIT, CC_IL_FATAL_IF_REACHED, step, "%s is called in %s",
                   cc_il_name_of(checker, (uint32_t)step->instruction.operand).text, where),
        advice);
}

static void check_await(const cc_il_checker *checker, const cc_il_step *step, bool is_in_handler)
{
    cc_il_count_check(checker, CC_IL_DEFECT_AWAIT);
    if (!checker->is_async)
        flag_await(checker, step, "a method that is not runtime-async",
                   "If you move the body of a runtime-async method, define the new method with the "
                   "implementation flag 0x2000 too.");
    else if (is_in_handler)
        flag_await(checker, step, "a handler or a filter of a runtime-async method",
                   "Store the exception, leave the handler, and await after it.");
    else if (is_synchronized(checker))
        flag_await(checker, step, "a runtime-async method that is synchronized",
                   "The lock belongs to a thread, and the method may resume on another.");
}

static bool is_call_for_value(const cc_il_step *step)
{
    cc_il_opcode opcode = step->instruction.opcode;
    return (opcode == CC_IL_CALL || opcode == CC_IL_CALLVIRT) && step->pushes == 1;
}

static bool has_opcode(const cc_il_step *step, cc_il_opcode opcode)
{
    return cc_il_spelt_out(&step->instruction).opcode == opcode;
}

/* The JIT calls an async method directly, with no task, only in one of these sequences, and only if
 * no branch lands inside it:
 *
 *     call; Await       call; ldc; ConfigureAwait; Await       call; stloc; ldloca; ldc; ...
 *
 * Returns the length of the longest that ends at `await`, or 1. */
static uint32_t length_of_sequence(const cc_il_checker *checker, const cc_il_step *await)
{
    uint32_t straight = 0;
    while (straight < 5 && await - straight > checker->steps && !(await - straight)->is_target)
        straight++;
    if (straight < 1 || !is_call_for_value(await - 1))
        return 1;
    if (straight < 3 || !has_opcode(await - 2, CC_IL_LDC_I4))
        return 2;
    if (is_call_for_value(await - 3))
        return 4;
    return straight == 5 && has_opcode(await - 3, CC_IL_LDLOCA) &&
                   has_opcode(await - 4, CC_IL_STLOC) && is_call_for_value(await - 5)
               ? 6
               : 2;
}

void cc_il_check_async(const cc_il_checker *checker, const cc_il_step *step, bool is_in_handler)
{
    if (step->awaits) {
        check_await(checker, step, is_in_handler);
        cc_il_await await = {step->instruction.offset, length_of_sequence(checker, step)};
        cc_buffer_append(&checker->report->awaits, &await, sizeof await);
    } else if (checker->is_async && step->instruction.opcode == CC_IL_JMP) {
        cc_il_advise(
            cc_il_flag(checker, CC_IL_DEFECT_OPCODE, CC_IL_FATAL_IF_REACHED, step,
                       "jmp is not allowed in a runtime-async method"),
            "Pass the arguments in a call, give its task to AsyncHelpers.Await, and return "
            "what that gives.");
    } else if (checker->is_async && step->instruction.opcode == CC_IL_TAIL) {
        cc_il_advise(cc_il_flag(checker, CC_IL_DEFECT_TAIL_CALL, CC_IL_TOLERATED, step,
                                "the JIT ignores tail. in a runtime-async method"),
                     "Remove the prefix. The method's frame stays on the stack during the call.");
    }
}
