/* Opcodes, indexes and tokens, and from them what each instruction does to the stack. */
#include "il/blob.h"
#include "il/body.h"
#include "il/verifier/async.h"

enum {
    LAST_SPARE = 0xf7,
    LAST_LONG_SPARE = 0xfe22
};

/* What a method's signature means for the stack. */
typedef struct shape {
    bool known;
    cc_il_method_head head;
    int32_t arguments; /* `this` included */
    int32_t results;
} shape;

typedef struct frame {
    cc_il_checker *checker;
    shape own;
    int32_t locals;
} frame;

#define FLAG_TOKEN(checker, step, ...)                                                             \
    cc_il_flag(checker, CC_IL_DEFECT_TOKEN, CC_IL_FATAL_IF_REACHED, step, __VA_ARGS__)

static shape shape_of(const cc_il_row *row)
{
    cc_il_blob blob = {row->signature, .left = row->signature_size};
    cc_il_method_head head = cc_il_take_method_head(&blob);
    cc_il_skip_modifiers(&blob);
    bool returns = cc_il_take_byte(&blob) != CC_ELEMENT_VOID;
    bool hidden_this = (head.flags & CC_SIG_HAS_THIS) && !(head.flags & CC_SIG_EXPLICIT_THIS);
    return (shape){!blob.failed, head, (int32_t)head.parameters + hidden_this, returns};
}

static bool is_type(uint32_t table)
{
    return table == CC_TABLE_TYPE_DEF || table == CC_TABLE_TYPE_REF || table == CC_TABLE_TYPE_SPEC;
}

/* What the operand must name, if a token of this table cannot be that; otherwise null. */
static const char *mismatch(cc_il_operand operand, uint32_t table)
{
    bool is_method =
        table == CC_TABLE_METHOD || table == CC_TABLE_METHOD_SPEC || table == CC_TABLE_MEMBER_REF;
    bool is_field = table == CC_TABLE_FIELD || table == CC_TABLE_MEMBER_REF;
    switch (operand) {
    case CC_IL_OPERAND_METHOD:
        return is_method ? NULL : "method";
    case CC_IL_OPERAND_FIELD:
        return is_field ? NULL : "field";
    case CC_IL_OPERAND_TYPE:
        return is_type(table) ? NULL : "type";
    case CC_IL_OPERAND_STRING:
        return table == CC_TABLE_STRING ? NULL : "string";
    case CC_IL_OPERAND_SIGNATURE:
        return table == CC_TABLE_SIGNATURE ? NULL : "signature";
    default:
        return is_method || is_field || is_type(table) ? NULL : "type, method or field";
    }
}

/* Whether the row is there to be read. `user` is what holds the token. */
static bool fetch(const cc_il_checker *checker, const cc_il_step *step, const char *user,
                  cc_il_operand operand, uint32_t token, cc_il_row *row)
{
    cc_il_count_check(checker, CC_IL_DEFECT_TOKEN);
    const char *wanted = mismatch(operand, CC_TOKEN_TABLE(token));
    if (wanted) {
        FLAG_TOKEN(checker, step, "%s has 0x%08" PRIx32 ", which is not the token of a %s", user,
                   token, wanted);
        return false;
    }
    cc_il_answer found = cc_il_get_row(checker, token, row);
    if (found == CC_IL_ANSWER_NO)
        FLAG_TOKEN(checker, step, "%s has the token 0x%08" PRIx32 ", which this module does not",
                   user, token);
    return found == CC_IL_ANSWER_YES;
}

static void check_type(const cc_il_checker *checker, const cc_il_step *step, uint32_t token,
                       const cc_il_row *row)
{
    cc_il_type type;
    if (CC_TOKEN_TABLE(token) == CC_TABLE_TYPE_SPEC) {
        if (cc_il_check_blob(checker, step, CC_IL_BLOB_TYPE, row))
            cc_il_check_boxing(checker, step, token, cc_il_is_byref_like(checker, row));
    } else if (cc_il_get_type(checker, token, &type)) {
        if (type.parameters > 0 && step->instruction.opcode != CC_IL_LDTOKEN)
            FLAG_TOKEN(checker, step, "%s names the generic type %s, and needs a TypeSpec",
                       cc_il_step_name(step), cc_il_name_of(checker, token).text);
        else
            cc_il_check_boxing(checker, step, token,
                               type.byref_like ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO);
    }
}

static bool check_reference(const cc_il_checker *checker, const cc_il_step *step,
                            const cc_il_row *member)
{
    cc_il_row parent;
    bool is_spec = CC_TOKEN_TABLE(member->parent) == CC_TABLE_TYPE_SPEC;
    cc_il_answer found = CC_IL_ANSWER_UNKNOWN;
    if (is_type(CC_TOKEN_TABLE(member->parent)) && CC_TOKEN_ROW(member->parent) != 0)
        found = cc_il_get_row(checker, member->parent, &parent);
    if (found == CC_IL_ANSWER_NO)
        FLAG_TOKEN(checker, step, "%s names a member of 0x%08" PRIx32 ", which this module lacks",
                   cc_il_step_name(step), member->parent);
    else if (found == CC_IL_ANSWER_YES && is_spec)
        cc_il_check_blob(checker, step, CC_IL_BLOB_TYPE, &parent);
    return cc_il_check_blob(checker, step, CC_IL_BLOB_MEMBER, member);
}

static void take_call_effect(cc_il_step *step, shape callee)
{
    cc_il_opcode opcode = step->instruction.opcode;
    if (!callee.known || step->instruction.info->flow != CC_IL_FLOW_CALL)
        return;
    bool creates = opcode == CC_IL_NEWOBJ;
    step->pops =
        creates ? (int32_t)callee.head.parameters : callee.arguments + (opcode == CC_IL_CALLI);
    step->pushes = creates ? 1 : callee.results;
}

static void check_callee(const cc_il_checker *checker, cc_il_step *step, shape callee)
{
    cc_il_opcode opcode = step->instruction.opcode;
    uint32_t token = (uint32_t)step->instruction.operand;
    bool needs_this = opcode == CC_IL_CALLVIRT || opcode == CC_IL_NEWOBJ;
    if (callee.head.type_parameters > 0 && CC_TOKEN_TABLE(token) != CC_TABLE_METHOD_SPEC)
        FLAG_TOKEN(checker, step, "%s names the generic method %s, and needs a MethodSpec",
                   cc_il_step_name(step), cc_il_name_of(checker, token).text);
    else if (needs_this && !(callee.head.flags & CC_SIG_HAS_THIS))
        FLAG_TOKEN(checker, step, "%s names %s, which is static", cc_il_step_name(step),
                   cc_il_name_of(checker, token).text);
    else
        take_call_effect(step, callee);
}

static bool is_constrained(const cc_il_checker *checker, const cc_il_step *step)
{
    return step > checker->steps && step[-1].instruction.opcode == CC_IL_CONSTRAINED;
}

/* A static method can be constrained only if it is an interface's. The runtime crashes otherwise.
 */
static void check_constraint(const cc_il_checker *checker, const cc_il_step *step, uint32_t owner)
{
    cc_il_row row;
    cc_il_type type;
    if (!is_constrained(checker, step))
        return;
    if (CC_TOKEN_TABLE(owner) == CC_TABLE_TYPE_SPEC) {
        cc_il_get_row(checker, owner, &row);
        owner = cc_il_generic_type((cc_il_blob){row.signature, .left = row.signature_size});
    }
    if (cc_il_get_type(checker, owner, &type) && !type.interface)
        cc_il_advise(
            cc_il_flag(checker, CC_IL_DEFECT_CONSTRAINED, CC_IL_FATAL_IF_REACHED, step,
                       "constrained. stands before %s, a static method that is not an interface's",
                       cc_il_name_of(checker, (uint32_t)step->instruction.operand).text),
            "If you replace a call with a call of your own helper, remove its prefix too.");
}

static void check_member(const cc_il_checker *checker, cc_il_step *step, uint32_t token,
                         cc_il_row row)
{
    if (CC_TOKEN_TABLE(token) == CC_TABLE_METHOD_SPEC) {
        cc_il_row instantiation = row;
        token = row.parent;
        if (!fetch(checker, step, "a MethodSpec", CC_IL_OPERAND_METHOD, token, &row) ||
            !cc_il_check_blob(checker, step, CC_IL_BLOB_INSTANTIATION, &instantiation))
            return;
    }
    if (CC_TOKEN_TABLE(token) == CC_TABLE_MEMBER_REF && !check_reference(checker, step, &row))
        return;
    cc_il_operand operand = step->instruction.info->operand;
    shape callee = shape_of(&row);
    bool is_field = row.signature_size > 0 && (*row.signature & CC_SIG_KIND_MASK) == CC_SIG_FIELD;
    if (operand == CC_IL_OPERAND_METHOD ? is_field : operand == CC_IL_OPERAND_FIELD && callee.known)
        FLAG_TOKEN(checker, step, "%s names %s, which is a %s", cc_il_step_name(step),
                   cc_il_name_of(checker, token).text, is_field ? "field" : "method");
    else if (operand == CC_IL_OPERAND_METHOD && callee.known)
        check_callee(checker, step, callee);
    step->awaits = row.awaits && step->instruction.info->flow == CC_IL_FLOW_CALL;
    if (callee.known && !(callee.head.flags & CC_SIG_HAS_THIS))
        check_constraint(checker, step, row.parent);
    else if (callee.known && is_constrained(checker, step))
        cc_il_check_implied_boxing(checker, step, row.parent);
}

static void check_token(const cc_il_checker *checker, cc_il_step *step)
{
    cc_il_operand operand = step->instruction.info->operand;
    uint32_t token = (uint32_t)step->instruction.operand;
    cc_il_row row;
    if (!fetch(checker, step, cc_il_step_name(step), operand, token, &row) ||
        operand == CC_IL_OPERAND_STRING)
        return;
    if (is_type(CC_TOKEN_TABLE(token)))
        check_type(checker, step, token, &row);
    else if (operand != CC_IL_OPERAND_SIGNATURE)
        check_member(checker, step, token, row);
    else if (cc_il_check_blob(checker, step, CC_IL_BLOB_CALL_SITE, &row))
        take_call_effect(step, shape_of(&row));
}

static void check_index(const frame *f, const cc_il_step *step, bool is_local, int64_t index)
{
    int32_t count = is_local ? f->locals : f->own.known ? f->own.arguments : CC_IL_NOT_KNOWN;
    cc_il_defect_kind kind = is_local ? CC_IL_DEFECT_LOCAL_INDEX : CC_IL_DEFECT_ARGUMENT_INDEX;
    if (count == CC_IL_NOT_KNOWN)
        return;
    cc_il_count_check(f->checker, kind);
    cc_il_opcode opcode = step->instruction.opcode;
    bool takes_address = opcode == CC_IL_LDLOCA_S || opcode == CC_IL_LDLOCA ||
                         opcode == CC_IL_LDARGA_S || opcode == CC_IL_LDARGA;
    if (index >= count)
        cc_il_flag(f->checker, kind, takes_address ? CC_IL_FATAL : CC_IL_FATAL_IF_REACHED, step,
                   "%s names %s %" PRId64 ", and the method has %" PRId32, cc_il_step_name(step),
                   is_local ? "local" : "argument", index, count);
}

/* A gap among the opcodes, which the JIT can step over. */
static bool is_spare(uint32_t encoding)
{
    return encoding <= LAST_SPARE || (encoding >> 8 == CC_IL_ESCAPE && encoding <= LAST_LONG_SPARE);
}

static void check_step(const frame *f, cc_il_step *step)
{
    const cc_il_opcode_info *info = step->instruction.info;
    cc_il_opcode opcode = step->instruction.opcode;
    _Static_assert((int)CC_IL_VARIES == CC_IL_NOT_KNOWN, "until a signature tells");
    step->pops = info ? info->pops : CC_IL_NOT_KNOWN;
    step->pushes = info ? info->pushes : CC_IL_NOT_KNOWN;
    if (!info)
        cc_il_advise(cc_il_flag(f->checker, CC_IL_DEFECT_OPCODE,
                                is_spare(opcode) ? CC_IL_FATAL_IF_REACHED : CC_IL_FATAL, step,
                                "0x%02x is not an opcode", (unsigned)opcode),
                     "Check the instruction before it. Most often its operand was written with the "
                     "wrong size.");
    else if (opcode == CC_IL_RET && f->own.known)
        step->pops = f->own.results;
    else if (cc_il_is_token(info->operand))
        check_token(f->checker, step);
    else if (opcode >= CC_IL_LDARG_0 && opcode <= CC_IL_STLOC_3)
        check_index(f, step, opcode >= CC_IL_LDLOC_0, (opcode - CC_IL_LDARG_0) % 4);
    else if (info->operand >= CC_IL_OPERAND_ARG8 && info->operand <= CC_IL_OPERAND_LOCAL16)
        check_index(f, step, info->operand >= CC_IL_OPERAND_LOCAL8, step->instruction.operand);
}

static shape read_own_signature(cc_il_checker *checker)
{
    cc_il_row row;
    cc_il_type type;
    cc_il_get_row(checker, checker->method, &row);
    shape own = shape_of(&row);
    checker->generics = (cc_il_generics){
        .of_type =
            cc_il_get_type(checker, row.parent, &type) ? (int32_t)type.parameters : CC_IL_NOT_KNOWN,
        .of_method = own.known ? (int32_t)own.head.type_parameters : CC_IL_NOT_KNOWN,
        .type = row.parent,
        .method = checker->method,
    };
    cc_il_read_result(checker, &row);
    own.results = cc_il_peek(&checker->result) != CC_ELEMENT_VOID;
    return own;
}

static int32_t count_locals(const cc_il_checker *checker)
{
    uint32_t token = checker->header.locals_token;
    cc_il_row row;
    if (token == 0)
        return 0;
    if (!fetch(checker, NULL, "the header", CC_IL_OPERAND_SIGNATURE, token, &row) ||
        !cc_il_check_blob(checker, NULL, CC_IL_BLOB_LOCALS, &row))
        return CC_IL_NOT_KNOWN;
    cc_il_blob blob = {row.signature, .left = row.signature_size};
    cc_il_take_byte(&blob);
    return (int32_t)cc_il_take_number(&blob);
}

static void check_catch_type(const cc_il_checker *checker, const cc_il_raw_clause *clause)
{
    const cc_il_step *step = cc_il_step_at(checker, (int64_t)clause->handler.start);
    cc_il_row row;
    if (clause->kind == CC_IL_CLAUSE_CATCH &&
        fetch(checker, step, "a catch clause", CC_IL_OPERAND_TYPE, clause->type_or_filter, &row) &&
        CC_TOKEN_TABLE(clause->type_or_filter) == CC_TABLE_TYPE_SPEC)
        cc_il_check_blob(checker, step, CC_IL_BLOB_TYPE, &row);
}

void cc_il_check_operands(cc_il_checker *checker)
{
    frame f = {checker, .own = read_own_signature(checker)};
    f.locals = count_locals(checker);
    cc_il_count_check(checker, CC_IL_DEFECT_OPCODE);
    for (uint32_t i = 0; i < checker->step_count; i++)
        check_step(&f, &checker->steps[i]);
    for (uint32_t i = 0; i < checker->clause_count; i++)
        check_catch_type(checker, &checker->clauses[i]);
}
