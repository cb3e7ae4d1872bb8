/* A bit belongs to a register's field if flipping it changes one bit of that register's number and
 * nothing else. That is only a guess, so each register is then patched in, and is allowed only if
 * LLVM, and Capstone where it knows the target, decode exactly what was meant. */
#include "gen/registers.h"

#include <capstone/capstone.h>
#include <ctype.h>
#include <string.h>

enum {
    MAX_INSTRUCTION_BYTES = 16,
    MAX_CODE_BYTES = MAX_INLINE_INSTRUCTIONS * MAX_INSTRUCTION_BYTES
};

typedef struct Prover {
    const Compiler *compiler;
    const Body *body;
    Draft *draft;
    unsigned num_operands;
    uint8_t code[MAX_CODE_BYTES];
    cs_insn *text;
    /* What Capstone sees in each instruction as LLVM wrote it, where it knows the instruction. */
    bool is_known[MAX_INLINE_INSTRUCTIONS];
    WideSet named[MAX_INLINE_INSTRUCTIONS];
} Prover;

static unsigned num_registers_like(const Prover *p, Register pin)
{
    unsigned class = pin / CLASS_SIZE;
    return class == CLASS_VECTOR && p->compiler->is_widest ? CLASS_SIZE
                                                           : p->compiler->cpu->num_registers[class];
}

/* A mask register answers to every number that is its own modulo the size of its class. */
static unsigned numbers_to_try(const Prover *p, Register pin)
{
    return pin >= FIRST_MASK ? CLASS_SIZE : num_registers_like(p, pin);
}

static bool decode_alike(const Prover *p, const Instruction *original, Instruction *changed)
{
    return tj_decode(p->compiler->decoder, p->code, original->at + original->size_bytes,
                     original->at, changed) &&
           changed->opcode == original->opcode && changed->size_bytes == original->size_bytes &&
           changed->num_fields == original->num_fields;
}

/* If one register alone became another, the fields in which it did, by bit; else 0. */
static uint32_t changed_register(const Instruction *original, const Instruction *changed,
                                 int64_t *from, int64_t *to)
{
    uint32_t fields = 0;
    *from = *to = NO_REGISTER;
    for (unsigned i = 0; i < original->num_fields; i++) {
        const Field *a = &original->fields[i];
        const Field *b = &changed->fields[i];
        if (a->value == b->value && a->is_register == b->is_register)
            continue;
        if (!a->is_register || !b->is_register || a->value >= NUM_WIDE_REGISTERS ||
            (*from != NO_REGISTER && (a->value != *from || b->value != *to)))
            return 0;
        *from = a->value;
        *to = b->value;
        fields |= 1U << i;
    }
    return fields;
}

static void add_bit(Draft *draft, unsigned at, unsigned bit, unsigned operand, unsigned number_bit)
{
    RegisterHole hole = {(uint16_t)at, (uint8_t)(operand << 3 | ((bit - number_bit) & 7)),
                         (uint8_t)(1U << bit)};
    RegisterHole *holes = BUFFER_ITEMS(draft->register_holes, RegisterHole);
    for (size_t i = 0; i < BUFFER_COUNT(draft->register_holes, RegisterHole); i++) {
        if (holes[i].at == at && holes[i].operand_and_rotation == hole.operand_and_rotation) {
            holes[i].mask |= hole.mask;
            return;
        }
    }
    tj_buffer_add(&draft->register_holes, &hole, sizeof hole);
}

/* Flips the bits of `number` in every field of the operand. */
static void flip(const Draft *draft, uint8_t *code, unsigned operand, unsigned number)
{
    const RegisterHole *holes = BUFFER_ITEMS(draft->register_holes, RegisterHole);
    for (size_t i = 0; i < BUFFER_COUNT(draft->register_holes, RegisterHole); i++)
        if ((unsigned)holes[i].operand_and_rotation >> 3 == operand)
            code[holes[i].at] ^= tj_register_hole_bits(&holes[i], number);
}

/* Looks for the bits of one operand, which `instruction` has as `reg`. `found` holds, for each bit
 * of a register's number, the fields where it is known. Only the first find counts: a later one
 * may turn a REX prefix into some other prefix. */
static void probe_bits(Prover *p, const Instruction *instruction, unsigned operand, Register reg,
                       uint32_t *found)
{
    for (unsigned i = 0; i < 8 * instruction->size_bytes; i++) {
        unsigned at = instruction->at + i / 8;
        const Arch *arch = p->compiler->arch;
        if (arch->is_reserved_bit && arch->is_reserved_bit(p->code + instruction->at, i))
            continue;
        Instruction changed;
        int64_t from = 0;
        int64_t to = 0;
        p->code[at] ^= (uint8_t)(1U << i % 8);
        uint32_t fields = decode_alike(p, instruction, &changed)
                              ? changed_register(instruction, &changed, &from, &to)
                              : 0;
        p->code[at] ^= (uint8_t)(1U << i % 8);
        unsigned difference = (unsigned)(from ^ to);
        if (!fields || from != reg || difference >= 32 || difference & (difference - 1))
            continue;
        unsigned number_bit = (unsigned)__builtin_ctz(difference);
        if (!(found[number_bit] & fields))
            add_bit(p->draft, at, i % 8, operand, number_bit);
        found[number_bit] |= fields;
    }
}

static bool mentions(const Instruction *instruction, Register reg)
{
    WideSet all = tj_gen_registers_of(instruction, false) | tj_gen_registers_of(instruction, true);
    return (all & tj_gen_register_bit(reg)) != 0;
}

/* One flip may land on a number with a meaning of its own, such as 31, or r12 as a base. So a field
 * with a bit missing is probed again from another register. */
static void probe(Prover *p, const Instruction *instruction, unsigned operand)
{
    enum { DETOUR = 2 };
    Register pin = p->body->pins[operand];
    uint32_t found[5] = {0};
    probe_bits(p, instruction, operand, pin, found);
    bool is_whole = true;
    for (unsigned bit = 0; 1U << bit < numbers_to_try(p, pin); bit++)
        is_whole &= found[bit] == found[0];
    if (is_whole)
        return;
    Instruction moved;
    uint8_t saved[MAX_CODE_BYTES];
    memcpy(saved, p->code, sizeof saved);
    flip(p->draft, p->code, operand, DETOUR);
    if (!mentions(instruction, pin ^ DETOUR) && decode_alike(p, instruction, &moved))
        probe_bits(p, &moved, operand, pin ^ DETOUR, found);
    memcpy(p->code, saved, sizeof saved);
}

static bool disassemble(const Compiler *c, const uint8_t *code, const Instruction *instruction,
                        cs_insn *text)
{
    const uint8_t *at = code + instruction->at;
    size_t size_bytes = instruction->size_bytes;
    uint64_t address = instruction->at;
    return cs_disasm_iter(c->capstone, &at, &size_bytes, &address, text) && size_bytes == 0;
}

/* A set, because Capstone prints aliases, whose operands depend on which registers are equal. */
static bool capstone_registers(Prover *p, const Instruction *instruction, WideSet *named)
{
    if (!disassemble(p->compiler, p->code, instruction, p->text))
        return false;
    *named = 0;
    for (char *at = p->text->op_str; *at;) {
        char word[8] = {0};
        size_t length = 0;
        while (isalnum((unsigned char)at[length]))
            length++;
        if (length > 1 && length < sizeof word && isalpha((unsigned char)*at))
            *named |=
                tj_gen_register_bit(p->compiler->arch->register_named(memcpy(word, at, length)));
        at += length ? length : 1;
    }
    return true;
}

static bool decodes_as_meant(Prover *p, unsigned index, Register from, Register to)
{
    const Instruction *original = &p->body->instructions[index];
    WideSet from_bit = tj_gen_register_bit(from);
    if (!mentions(original, from))
        return true;
    Instruction changed;
    if (!decode_alike(p, original, &changed))
        return false;
    for (unsigned i = 0; i < original->num_fields; i++) {
        const Field *field = &original->fields[i];
        if (changed.fields[i].value !=
            (field->is_register && field->value == from ? to : field->value))
            return false;
    }
    WideSet named;
    return !p->is_known[index] ||
           (capstone_registers(p, original, &named) &&
            named == ((p->named[index] & ~from_bit) | tj_gen_register_bit(to)));
}

static uint32_t prove(Prover *p, unsigned operand)
{
    Register pin = p->body->pins[operand];
    uint32_t allowed = 0;
    unsigned period = num_registers_like(p, pin);
    for (unsigned number = 0; number < numbers_to_try(p, pin); number++) {
        Register reg = (Register)(pin / CLASS_SIZE * CLASS_SIZE + number % period);
        bool is_proved = !(p->draft->clobbers & tj_gen_register_bit(reg));
        flip(p->draft, p->code, operand, pin ^ reg);
        for (unsigned i = 0; i < p->body->count && is_proved && reg != pin; i++)
            is_proved = decodes_as_meant(p, i, pin, reg);
        flip(p->draft, p->code, operand, pin ^ reg);
        allowed |= (uint32_t)is_proved << number;
    }
    return allowed;
}

bool tj_gen_find_registers(const Compiler *compiler, Trial *trial, const Body *body)
{
    Draft *draft = &trial->draft;
    Prover p = {.compiler = compiler, .body = body, .draft = draft};
    p.num_operands = trial->subject->num_inputs + trial->subject->num_results + draft->num_scratch;
    p.text = compiler->capstone ? cs_malloc(compiler->capstone) : NULL;
    memcpy(p.code, draft->code.at, draft->code.size);
    for (unsigned i = 0; i < body->count; i++) {
        /* A tied result has no holes of its own. */
        for (unsigned j = 0; j < p.num_operands; j++)
            if (draft->operands[j].tied == NOT_TIED &&
                mentions(&body->instructions[i], body->pins[j]))
                probe(&p, &body->instructions[i], j);
        p.is_known[i] = p.text && !compiler->is_widest &&
                        capstone_registers(&p, &body->instructions[i], &p.named[i]);
    }
    for (unsigned i = 0; i < p.num_operands; i++) {
        Operand *operand = &draft->operands[i];
        operand->allowed =
            operand->tied == NOT_TIED ? prove(&p, i) : draft->operands[operand->tied].allowed;
        unsigned class = tj_gen_type_class(operand->type);
        if (!(operand->allowed & ~tj_gen_class_mask(compiler->arch->reserved, class)))
            draft->error = "an operand is fixed to a reserved register";
    }
    cs_free(p.text, p.text != NULL);
    return !draft->error;
}

void tj_gen_blank_registers(Draft *draft, const Body *body)
{
    const RegisterHole *holes = BUFFER_ITEMS(draft->register_holes, RegisterHole);
    for (size_t i = 0; i < BUFFER_COUNT(draft->register_holes, RegisterHole); i++)
        tj_draft_code(draft)[holes[i].at] ^=
            tj_register_hole_bits(&holes[i], body->pins[holes[i].operand_and_rotation >> 3]);
}

bool tj_gen_is_move(const Compiler *compiler, const Draft *draft, const Instruction *instruction)
{
    if (instruction->is_scalable_move)
        return true;
    if (!compiler->capstone)
        return compiler->arch->is_move(instruction->opcode_name,
                                       tj_draft_code(draft) + instruction->at);
    cs_insn *text = cs_malloc(compiler->capstone);
    bool is_move = disassemble(compiler, tj_draft_code(draft), instruction, text) &&
                   strstr(text->mnemonic, "mov") && !strchr(text->op_str, '[');
    cs_free(text, 1);
    return is_move;
}
