#include "il/verifier/checker.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/hash.h"
#include "il/signature.h"

/* Offsets and the forms of branches are left out, since a rewrite changes them. */
static uint64_t identity_of(cc_il_defect_kind kind, const char *format, const cc_il_step *step)
{
    int64_t facts[3] = {kind};
    if (step) {
        facts[1] = cc_il_long_form(step->instruction.opcode);
        facts[2] = cc_il_target_count(&step->instruction) ? 0 : step->instruction.operand;
    }
    return cc_hash(cc_hash_text(CC_HASH_START, format), facts, sizeof facts);
}

static uint64_t setting_of(const cc_il_checker *checker, const cc_il_step *place)
{
    const cc_il_step *step =
        checker->step_at ? cc_il_step_at(checker, place->instruction.offset) : NULL;
    if (!step)
        return 0;
    const cc_il_step *next = cc_il_step_after(checker, step);
    return cc_mix(step > checker->steps ? cc_il_meaning(&step[-1].instruction) : 0,
                  next ? cc_il_meaning(&next->instruction) : 0);
}

/* Where text was cut at `room`, drops what may be a part of a character. */
static void end_at_character(char *text, size_t room)
{
    size_t size = strlen(text);
    if (size < room - 1)
        return;
    while (size > 0 && (text[size - 1] & 0xc0) == 0x80)
        size--;
    text[size > 0 && (text[size - 1] & 0x80) ? size - 1 : size] = '\0';
}

cc_il_defect *cc_il_flag(const cc_il_checker *checker, cc_il_defect_kind kind,
                         cc_il_verdict verdict, const cc_il_step *step, const char *format, ...)
{
    cc_il_count_check(checker, kind);
    cc_il_defect *defect =
        cc_il_report_add(checker->report, kind, step ? step->instruction.offset : CC_IL_NOWHERE);
    if (!defect)
        return NULL;
    defect->tolerated = verdict == CC_IL_TOLERATED;
    defect->needs_path = step && verdict != CC_IL_FATAL;
    defect->identity = identity_of(kind, format, step);
    defect->setting = step ? setting_of(checker, step) : 0;
    size_t used = step ? (size_t)snprintf(defect->message, sizeof defect->message,
                                          CC_IL_OFFSET ": ", defect->offset)
                       : 0;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(defect->message + used, sizeof defect->message - used, format, arguments);
    va_end(arguments);
    end_at_character(defect->message, sizeof defect->message);
    return defect;
}

void cc_il_extend_message(cc_il_defect *defect, const char *note, const char *ending)
{
    size_t room = sizeof defect->message - strlen(note) - strlen(ending);
    defect->message[room - 1] = '\0';
    end_at_character(defect->message, room);
    size_t used = strlen(defect->message);
    (void)snprintf(defect->message + used, sizeof defect->message - used, "%s%s", note, ending);
}

cc_il_step *cc_il_step_at(const cc_il_checker *checker, int64_t offset)
{
    bool starts = offset >= 0 && offset < checker->header.code_size && checker->step_at[offset];
    return starts ? &checker->steps[checker->step_at[offset] - 1] : NULL;
}

cc_il_step *cc_il_step_after(const cc_il_checker *checker, const cc_il_step *step)
{
    return cc_il_step_at(checker, step->instruction.end);
}

bool cc_il_falls_through(const cc_il_step *step)
{
    cc_il_flow flow = step->instruction.info ? step->instruction.info->flow : CC_IL_FLOW_NEXT;
    return flow == CC_IL_FLOW_NEXT || flow == CC_IL_FLOW_PREFIX || flow == CC_IL_FLOW_CALL ||
           flow == CC_IL_FLOW_CONDITIONAL;
}

const char *cc_il_step_name(const cc_il_step *step)
{
    return step->instruction.info ? step->instruction.info->name : "an unknown opcode";
}

cc_il_name cc_il_name_from(const char *text)
{
    cc_il_name name;
    (void)snprintf(name.text, sizeof name.text, "%s", text);
    end_at_character(name.text, sizeof name.text);
    return name;
}

const cc_il_metadata *cc_il_names_of(const cc_il_checker *checker)
{
    const cc_il_tables *tables = checker->tables;
    return tables && tables->names.append_token ? &tables->names : NULL;
}

cc_il_name cc_il_name_of(const cc_il_checker *checker, uint32_t token)
{
    cc_buffer text = {0};
    cc_il_print_token(token, cc_il_names_of(checker), &text);
    cc_il_name name = cc_il_name_from(cc_buffer_text(&text));
    cc_buffer_free(&text);
    return name;
}

cc_il_answer cc_il_get_row(const cc_il_checker *checker, uint32_t token, cc_il_row *row)
{
    const cc_il_tables *tables = checker->tables;
    *row = (cc_il_row){0};
    if (CC_TOKEN_ROW(token) == 0)
        return CC_IL_ANSWER_NO;
    return tables ? tables->get_row(tables->context, token, row) : CC_IL_ANSWER_UNKNOWN;
}

bool cc_il_get_type(const cc_il_checker *checker, uint32_t token, cc_il_type *type)
{
    const cc_il_tables *tables = checker->tables;
    uint32_t table = CC_TOKEN_TABLE(token);
    *type = (cc_il_type){0};
    return tables && (table == CC_TABLE_TYPE_DEF || table == CC_TABLE_TYPE_REF) &&
           tables->get_type(tables->context, token, type);
}
