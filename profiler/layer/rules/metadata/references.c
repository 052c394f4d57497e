#include "layer/rules/metadata/references.h"

#include <stdlib.h>

#include "base/hash.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/rules/metadata/access.h"
#include "layer/rules/metadata/uses.h"
#include "layer/rules/metadata/wording.h"
#include "layer/state/metadata/definitions.h"
#include "log/modules.h"

/* The uses that have passed, by key_of: all that they name is there, and open to their user. */
static cc_map passed;
/* By key_of a method with no use: its body named something that was not loaded when judged. */
static cc_map undecided;
static cc_lock noting = CC_LOCK_INITIALIZER;

typedef struct inquiry {
    cc_resolved user; /* the type of the rewritten method */
    cc_use use;
    bool only_access;
    bool is_undecided;
    bool is_for_anyone; /* all that it names is public */
    cc_rule rule;
    cc_buffer message;
} inquiry;

static uint64_t key_of(ModuleID module, mdToken user, cc_use use)
{
    return cc_mix(cc_mix(cc_mix(0, module), (uint64_t)user << 32 | use.token), use.opcode);
}

static void note(cc_map *map, uint64_t key, uint64_t value)
{
    cc_lock_take(&noting);
    cc_map_put(map, key, value);
    cc_lock_drop(&noting);
}

/* The JIT asks nothing for ldtoken, for locals, or for an instruction that only moves a value. */
static bool needs_access(cc_il_opcode opcode)
{
    cc_il_operand operand = cc_il_describe(opcode)->operand;
    return (operand == CC_IL_OPERAND_METHOD && opcode != CC_IL_JMP) ||
           operand == CC_IL_OPERAND_FIELD || opcode == CC_IL_NEWARR || opcode == CC_IL_CASTCLASS ||
           opcode == CC_IL_ISINST || opcode == CC_IL_BOX || opcode == CC_IL_UNBOX ||
           opcode == CC_IL_UNBOX_ANY;
}

static bool deny(inquiry *asked, cc_resolved closed, cc_access access)
{
    asked->rule = CC_RULE_il_inaccessible;
    cc_append_token(&asked->message, closed);
    cc_buffer_printf(&asked->message, " is %s, so the code of ", cc_access_name(access));
    cc_append_token(&asked->message, asked->user);
    cc_buffer_puts(&asked->message, " may not use it");
    return false;
}

static bool check_type_access(inquiry *asked, cc_resolved type)
{
    cc_type_row row;
    cc_resolved each = type, barrier;
    for (int step = 0; step < CC_DEEPEST_CHAIN && cc_read_type(each, &row, NULL); step++) {
        asked->is_for_anyone &= cc_access_of_type(each) == CC_ACCESS_PUBLIC;
        each.token = row.outer;
    }
    return cc_may_use_type(asked->user, type, &barrier) ||
           deny(asked, barrier, cc_access_of_type(barrier));
}

/* `named` is a member's parent, which is only a way to the type that has the member. */
static bool check_types(inquiry *asked, mdToken named, bool with_access)
{
    cc_buffer types = {0};
    cc_append_types_of(&types, cc_beside(asked->user, asked->use.token), false);
    bool is_good = true;
    for (size_t i = 0; is_good && i < CC_COUNT(&types, mdToken); i++) {
        cc_resolved type = cc_beside(asked->user, CC_ITEMS(&types, mdToken)[i]), found;
        cc_il_answer answer = cc_find_type(type, &found);
        asked->is_undecided |= answer != CC_IL_ANSWER_YES;
        if (answer == CC_IL_ANSWER_NO && !asked->only_access) {
            asked->rule = CC_RULE_il_missing_type;
            is_good = !cc_explain_missing_type(&asked->message, type);
        } else if (answer == CC_IL_ANSWER_YES && with_access && type.token != named) {
            is_good = check_type_access(asked, found);
        }
    }
    cc_buffer_free(&types);
    return is_good;
}

/* Why the instruction cannot use a member that the metadata has; or null. */
static const char *obstacle_to(const inquiry *asked, mdToken named, const cc_binding *binding)
{
    cc_il_opcode opcode = asked->use.opcode;
    bool is_field = CC_TOKEN_TABLE(binding->member.token) == CC_TABLE_FIELD;
    cc_resolved parent = cc_beside(asked->user, named);
    if (cc_addition_of(binding->member.metadata, binding->member.token) & CC_ADDED_LATE)
        return "it was added after the runtime had loaded its type";
    if (is_field && (binding->row.flags & CC_FIELD_LITERAL))
        return "a constant has no storage";
    if (is_field && !(binding->row.flags & CC_MEMBER_STATIC) &&
        (opcode == CC_IL_LDSFLD || opcode == CC_IL_LDSFLDA || opcode == CC_IL_STSFLD))
        return "it is an instance field, and the instruction needs a static one";
    if (opcode != CC_IL_LDTOKEN && CC_TOKEN_TABLE(asked->use.token) == CC_TABLE_MEMBER_REF &&
        cc_is_open_generic(parent))
        return "its parent is a generic type with no type arguments, and must be a TypeSpec";
    return NULL;
}

static bool check_member(inquiry *asked, mdToken named, bool with_access)
{
    cc_resolved token = cc_beside(asked->user, asked->use.token);
    cc_binding binding;
    cc_il_answer answer = cc_find_member(token, &binding);
    if (answer == CC_IL_ANSWER_YES && (binding.obstacle = obstacle_to(asked, named, &binding)))
        answer = CC_IL_ANSWER_NO;
    asked->is_undecided |= answer != CC_IL_ANSWER_YES;
    if (answer == CC_IL_ANSWER_NO && !asked->only_access) {
        asked->rule = CC_RULE_il_missing_member;
        cc_explain_missing_member(&asked->message, token, &binding);
        return false;
    }
    if (answer != CC_IL_ANSWER_YES || !with_access || binding.member.token == 0)
        return true;
    cc_resolved owner = cc_beside(binding.member, binding.row.parent);
    cc_access access = binding.row.flags & CC_ACCESS_MASK;
    asked->is_for_anyone &= access == CC_ACCESS_PUBLIC;
    return check_type_access(asked, owner) &&
           (cc_may_use_member(asked->user, owner, access) || deny(asked, binding.member, access));
}

static bool check_use(inquiry *asked)
{
    cc_resolved token = cc_beside(asked->user, asked->use.token);
    bool with_access = needs_access(asked->use.opcode);
    cc_member_row member;
    if (!cc_read_member(cc_beside(token, cc_uninstantiated(token)), &member, NULL))
        return check_types(asked, 0, with_access);
    cc_il_blob parent = cc_read_blob(cc_beside(token, member.parent));
    with_access &= parent.failed || cc_il_peek(&parent) == CC_ELEMENT_GENERIC; /* not an array */
    return check_types(asked, member.parent, with_access) &&
           check_member(asked, member.parent, with_access);
}

static void report(const cc_rewrite *rewrite, const inquiry *asked)
{
    cc_buffer history = {0};
    cc_append_listings(&history, rewrite, asked->use.offset);
    cc_finding finding = cc_finding_about(rewrite, asked->rule);
    finding.history = cc_buffer_text(&history);
    finding.contained = rewrite->can_contain;
    if (asked->use.offset == CC_IL_NOWHERE)
        cc_report(finding, "among the locals: %s", cc_buffer_text(&asked->message));
    else
        cc_report(finding, "IL_%04x: %s", asked->use.offset, cc_buffer_text(&asked->message));
    cc_buffer_free(&history);
}

static int by_token(const void *a, const void *b)
{
    const cc_use *first = a, *second = b;
    return first->token != second->token ? (first->token > second->token ? 1 : -1)
                                         : (int)first->opcode - (int)second->opcode;
}

/* The new locals are another token, but may have the original's types. */
static bool is_inherited(const inquiry *asked, const cc_buffer *old_uses)
{
    const cc_use *old = CC_ITEMS(old_uses, cc_use);
    for (size_t i = 0; i < CC_COUNT(old_uses, cc_use); i++) {
        inquiry earlier = {asked->user, old[i], .only_access = asked->only_access};
        bool is_same = !check_use(&earlier) &&
                       cc_bytes_equal(cc_bytes_of(&earlier.message), cc_bytes_of(&asked->message));
        cc_buffer_free(&earlier.message);
        if (is_same)
            return true;
    }
    return false;
}

static const cc_rule_entry *check_body(const cc_rewrite *rewrite, bool only_access)
{
    ModuleID module = rewrite->method.module;
    cc_resolved user = {cc_module_metadata(module), rewrite->method.token};
    cc_member_row method;
    if (!user.metadata || !cc_read_member(user, &method, NULL))
        return NULL;
    user.token = method.parent;
    cc_buffer uses = cc_uses_of(rewrite->after), old_uses = cc_uses_of(rewrite->before);
    size_t old_count = CC_COUNT(&old_uses, cc_use);
    if (old_count > 0)
        qsort(old_uses.data, old_count, sizeof(cc_use), by_token);
    const cc_rule_entry *broken = NULL;
    bool is_undecided = false;
    for (size_t i = 0; !broken && i < CC_COUNT(&uses, cc_use); i++) {
        cc_use use = CC_ITEMS(&uses, cc_use)[i];
        if ((old_count > 0 && bsearch(&use, old_uses.data, old_count, sizeof use, by_token)) ||
            cc_map_get(&passed, key_of(module, 0, use)) ||
            cc_map_get(&passed, key_of(module, user.token, use)))
            continue;
        inquiry asked = {user, use, only_access, .is_for_anyone = true};
        if (check_use(&asked)) {
            is_undecided |= asked.is_undecided && needs_access(use.opcode);
            if (!asked.is_undecided)
                note(&passed, key_of(module, asked.is_for_anyone ? 0 : user.token, use), module);
        } else if (!is_inherited(&asked, &old_uses)) {
            report(rewrite, &asked);
            broken = &cc_rules[asked.rule];
        }
        cc_buffer_free(&asked.message);
    }
    if (is_undecided && !broken && !only_access)
        note(&undecided, key_of(module, rewrite->method.token, (cc_use){0}), module);
    cc_buffer_free(&uses);
    cc_buffer_free(&old_uses);
    return broken;
}

const cc_rule_entry *cc_check_references(const cc_rewrite *rewrite)
{
    cc_checked(CC_RULE_il_missing_type);
    cc_checked(CC_RULE_il_missing_member);
    cc_checked(CC_RULE_il_inaccessible);
    return check_body(rewrite, false);
}

/* The JIT has now loaded what the body needs. It would have failed if anything were missing, but
 * it compiles a use of what is closed into code that throws. */
static void check_after_compilation(cc_call *finished)
{
    cc_method_id method;
    if (!cc_has_given_bodies() || !cc_method_of_function(finished->arguments[0], &method))
        return;
    uint64_t key = key_of(method.module, method.token, (cc_use){0});
    cc_given_body given;
    if (!cc_map_get(&undecided, key) ||
        !cc_given_body_of(method, finished->activity == CC_ON_ReJITCompilationFinished, &given))
        return;
    note(&undecided, key, 0);
    check_body(&(cc_rewrite){method, cc_method_now(method).original, cc_bytes_of(&given.bytes),
                             .origin = given.origin},
               true);
    cc_buffer_free(&given.bytes);
}

static bool is_module(uint64_t value, void *module)
{
    return value == (uintptr_t)module;
}

static void forget_module(cc_call *unload_finished)
{
    cc_lock_take(&noting);
    cc_map_remove_if(&passed, is_module, (void *)unload_finished->arguments[0]);
    cc_map_remove_if(&undecided, is_module, (void *)unload_finished->arguments[0]);
    cc_lock_drop(&noting);
}

static void forget(void)
{
    cc_map_free(&passed);
    cc_map_free(&undecided);
}

static const cc_observer observers[] = {
    {CC_CHECK_CALLBACK, check_after_compilation,
     CC_ONLY(CC_ON_JITCompilationFinished, CC_ON_ReJITCompilationFinished)},
    {CC_NOTE_EFFECTS, forget_module, CC_ONLY(CC_ON_ModuleUnloadFinished)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
