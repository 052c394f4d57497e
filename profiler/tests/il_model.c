#include "il_model.h"

uint32_t il_random(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 32) * limit >> 32);
}

static il_model_instruction *add(il_model *model, cc_il_opcode opcode, int64_t operand)
{
    assert_true(model->count < IL_MODEL_CAPACITY);
    model->code[model->count] = (il_model_instruction){.opcode = opcode, .operand = operand};
    return &model->code[model->count++];
}

static cc_il_opcode random_opcode(uint64_t *seed)
{
    static const cc_il_opcode all[] = {
#define ID(id, name, encoding, operand, pops, pushes, flow) CC_IL_##id,
        CC_IL_OPCODES(ID)
#undef ID
    };
    static const cc_il_opcode common[] = {CC_IL_BR_S,   CC_IL_BEQ_S, CC_IL_LEAVE_S, CC_IL_BRTRUE_S,
                                          CC_IL_SWITCH, CC_IL_RET,   CC_IL_TAIL};
    if (il_random(seed, 3) == 0)
        return common[il_random(seed, CC_LENGTH(common))];
    return all[il_random(seed, CC_LENGTH(all))];
}

/* One instruction, or for any prefix a whole tail call, which nothing but its ret may split. */
static void add_unit(il_model *model, uint64_t *seed)
{
    uint32_t start = model->count;
    cc_il_opcode opcode = random_opcode(seed);
    const cc_il_opcode_info *info = cc_il_describe(opcode);
    if (info->flow == CC_IL_FLOW_PREFIX) {
        add(model, CC_IL_TAIL, 0);
        if (il_random(seed, 2))
            add(model, CC_IL_CONSTRAINED, PAIR);
        add(model, CC_IL_CALLVIRT, WORK);
        add(model, CC_IL_RET, 0)->exit = start + 1;
        return;
    }
    uint64_t bits = (uint64_t)il_random(seed, UINT32_MAX) << 32;
    bits |= il_random(seed, UINT32_MAX);
    il_model_instruction *instruction = add(model, opcode, (int64_t)bits);
    if (opcode == CC_IL_RET || opcode == CC_IL_JMP)
        instruction->exit = start + 1;
    else if (opcode == CC_IL_SWITCH)
        instruction->target_count = il_random(seed, IL_MODEL_CASES + 1);
    else if (cc_il_is_branch(info->operand))
        instruction->target_count = 1;
}

void il_model_generate(il_model *model, uint64_t *seed)
{
    enum {
        MAX_UNITS = 200,
        REACH = 45 /* in units: about as far as a short branch goes */
    };
    uint32_t starts[MAX_UNITS + 1] = {0};
    uint32_t units = 1 + il_random(seed, MAX_UNITS);
    model->count = 0;
    model->maxstack = il_random(seed, 20);
    for (uint32_t unit = 0; unit < units; unit++) {
        add_unit(model, seed);
        starts[unit + 1] = model->count;
    }
    for (uint32_t unit = 0; unit < units; unit++) {
        il_model_instruction *branch = &model->code[starts[unit]];
        uint32_t low = unit > REACH ? unit - REACH : 0;
        uint32_t high = unit + REACH < units ? unit + REACH : units;
        for (uint32_t i = 0; i < branch->target_count; i++) {
            uint32_t to = low + il_random(seed, high - low);
            branch->targets[i] = il_random(seed, 2) ? starts[to] : starts[to + 1] - 1;
        }
    }
    model->clause_count = units < 3 ? 0 : il_random(seed, IL_MODEL_CLAUSES + 1);
    for (uint32_t i = 0; i < model->clause_count; i++) {
        model->clauses[i].kind = (cc_il_clause_kind)(1U << il_random(seed, 4) >> 1);
        uint32_t next = 0;
        for (uint32_t b = 0; b < 4; b++) {
            next += il_random(seed, units + b - 2 - next);
            model->clauses[i].bounds[b] = starts[next++];
        }
    }
}

static void add_probe(il_model *model, const cc_il_probe *probe)
{
    for (size_t i = 0; i < probe->count; i++)
        add(model, probe->code[i].opcode, probe->code[i].operand);
}

static bool is_target(const il_model *model, uint32_t index)
{
    for (uint32_t i = 0; i < model->count; i++) {
        for (uint32_t t = 0; t < model->code[i].target_count; t++) {
            if (model->code[i].targets[t] == index)
                return true;
        }
    }
    return false;
}

void il_model_probe(const il_model *model, const cc_il_probe *enter, const cc_il_probe *leave,
                    il_model *probed)
{
    bool exits[IL_MODEL_CAPACITY] = {0};
    for (uint32_t i = 0; i < model->count; i++) {
        if (model->code[i].exit)
            exits[model->code[i].exit - 1] = true;
    }
    uint32_t moved[IL_MODEL_CAPACITY + 1] = {0};
    *probed = *model;
    probed->count = 0;
    probed->maxstack += enter->stack > leave->stack ? enter->stack : leave->stack;
    add_probe(probed, enter);
    for (uint32_t i = 0; i < model->count; i++) {
        bool shared_ret = model->code[i].exit && !exits[i] && is_target(model, i);
        if (shared_ret)
            add(probed, CC_IL_RET, 0);
        moved[i] = probed->count;
        if (exits[i] || shared_ret)
            add_probe(probed, leave);
        *add(probed, CC_IL_NOP, 0) = model->code[i];
    }
    moved[model->count] = probed->count;

    for (uint32_t i = 0; i < probed->count; i++) {
        for (uint32_t t = 0; t < probed->code[i].target_count; t++)
            probed->code[i].targets[t] = moved[probed->code[i].targets[t]];
    }
    for (uint32_t i = 0; i < probed->clause_count; i++) {
        for (uint32_t b = 0; b < 4; b++)
            probed->clauses[i].bounds[b] = moved[probed->clauses[i].bounds[b]];
    }
}

static size_t operand_size(const il_model_instruction *instruction)
{
    return cc_il_operand_size(cc_il_describe(instruction->opcode)->operand);
}

/* Fills in `offsets`, then widens the first branch that needs it. Returns whether there was one. */
static bool widen_one(il_model *model, int64_t *offsets)
{
    for (uint32_t i = 0; i < model->count; i++) {
        const il_model_instruction *instruction = &model->code[i];
        size_t size = cc_il_opcode_size(instruction->opcode) + operand_size(instruction);
        if (instruction->opcode == CC_IL_SWITCH)
            size += sizeof(uint32_t) * instruction->target_count;
        offsets[i + 1] = offsets[i] + (int64_t)size;
    }
    for (uint32_t i = 0; i < model->count; i++) {
        il_model_instruction *branch = &model->code[i];
        int64_t span = offsets[branch->targets[0]] - offsets[i + 1];
        if (cc_il_long_form(branch->opcode) != branch->opcode && (span < -128 || span > 127)) {
            branch->opcode = cc_il_long_form(branch->opcode);
            return true;
        }
    }
    return false;
}

static void put(cc_buffer *out, int64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        cc_buffer_append(out, &(uint8_t){(uint8_t)((uint64_t)value >> 8 * i)}, 1);
}

cc_buffer il_model_assemble(il_model *model)
{
    int64_t offsets[IL_MODEL_CAPACITY + 1] = {0};
    while (widen_one(model, offsets))
        continue;

    cc_buffer out = {0};
    cc_buffer_append(&out, BYTES(FAT(model->clause_count ? SECTIONS : 0, model->maxstack,
                                     offsets[model->count], 0)));
    for (uint32_t i = 0; i < model->count; i++) {
        const il_model_instruction *instruction = &model->code[i];
        put(&out, 0xfe, instruction->opcode > 0xff ? 1 : 0);
        put(&out, instruction->opcode, 1);
        if (instruction->opcode == CC_IL_SWITCH)
            put(&out, instruction->target_count, 4);
        else if (instruction->target_count == 0)
            put(&out, instruction->operand, operand_size(instruction));
        for (uint32_t t = 0; t < instruction->target_count; t++)
            put(&out, offsets[instruction->targets[t]] - offsets[i + 1], operand_size(instruction));
    }
    if (model->clause_count == 0)
        return out;
    put(&out, 0, -out.size % 4);
    cc_buffer_append(&out, BYTES(FAT_SECTION(model->clause_count)));
    for (uint32_t i = 0; i < model->clause_count; i++) {
        const il_model_clause *clause = &model->clauses[i];
        int64_t at[4];
        for (size_t b = 0; b < 4; b++)
            at[b] = offsets[clause->bounds[b]];
        int64_t extra = clause->kind == CC_IL_CLAUSE_FILTER ? at[1] : EXCEPTION;
        cc_buffer_append(&out, BYTES(FAT_CLAUSE(clause->kind, at[0], at[1] - at[0], at[2],
                                                at[3] - at[2], extra)));
    }
    return out;
}
