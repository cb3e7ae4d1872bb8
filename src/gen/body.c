/* Finds where an inline trial's code ends, and derives its operands from the decoded instructions.
 */
#include "gen/body.h"

#include <string.h>

enum { NOWHERE = -1 };

static bool refuse(Draft *draft, const char *reason)
{
    draft->error = reason;
    return false;
}

WideSet tj_gen_registers_of(const Instruction *instruction, bool written)
{
    WideSet set = 0;
    for (unsigned i = 0; i < instruction->num_fields; i++) {
        const Field *field = &instruction->fields[i];
        if (field->is_register && field->is_written == written)
            set |= tj_gen_register_bit((Register)field->value);
    }
    return set;
}

/* Removes the hole of the wrapper's jump to `symbol`. */
static bool take_marker(Draft *draft, const char *symbol, Hole *marker)
{
    Hole *holes = BUFFER_ITEMS(draft->holes, Hole);
    size_t count = BUFFER_COUNT(draft->holes, Hole);
    for (size_t i = 0; i < count; i++) {
        if (holes[i].source != HOLE_SYMBOL || strcmp(draft->names.at + holes[i].name, symbol) != 0)
            continue;
        *marker = holes[i];
        memmove(holes + i, holes + i + 1, (count - i - 1) * sizeof *holes);
        draft->holes.size -= sizeof *holes;
        return true;
    }
    return false;
}

/* Decodes up to the wrapper's jump. If LLVM put a cold block after that, the jump is kept and
 * goes to the end. */
static bool decode_body(const Compiler *c, Trial *trial, const Hole *next, Body *body,
                        unsigned *opcode_bytes)
{
    Draft *draft = &trial->draft;
    for (unsigned at = 0; at < draft->code.size;) {
        Instruction instruction;
        if (!tj_decode(c->decoder, tj_draft_code(draft), draft->code.size, at, &instruction))
            return refuse(draft, "it has an instruction that cannot be decoded");
        unsigned end = at + instruction.size_bytes;
        if (next->at >= at && next->at < end) {
            *opcode_bytes = next->at - at;
            if (trial->subject->is_branch || end == draft->code.size) {
                draft->code.size = at;
                break;
            }
            instruction.target = (int64_t)draft->code.size;
            c->arch->target->hole_kinds[next->kind].patch(
                tj_draft_code(draft) + next->at, tj_hole_value(next, instruction.target), next->at);
            tj_decode(c->decoder, tj_draft_code(draft), draft->code.size, at, &instruction);
        }
        if (body->count == MAX_INLINE_INSTRUCTIONS)
            return refuse(draft, "it has too many instructions");
        body->instructions[body->count++] = instruction;
        at = end;
    }
    draft->num_instructions = body->count;
    return true;
}

/* Whether patching `hole` sends the branch to the farthest place that its kind claims to reach. */
static bool is_branch_hole(const Compiler *c, const Draft *draft, const Instruction *branch,
                           const Hole *hole)
{
    const HoleKind *kind = &c->arch->target->hole_kinds[hole->kind];
    for (int side = -1; side <= 1; side += 2) {
        uint8_t bytes[32] = {0};
        unsigned at = hole->at - branch->at;
        int64_t target = side * ((INT64_C(1) << kind->reach_log2) - 20);
        Instruction patched;
        memcpy(bytes, tj_draft_code(draft) + branch->at, branch->size_bytes);
        if (!kind->patch(bytes + at, tj_hole_value(hole, target), at) ||
            !tj_decode(c->decoder, bytes, branch->size_bytes, 0, &patched) ||
            patched.opcode != branch->opcode || patched.target != target ||
            tj_gen_registers_of(&patched, false) != tj_gen_registers_of(branch, false))
            return false;
    }
    return true;
}

/* The field counts from the instruction's start or from its end. */
static bool add_branch_hole(const Compiler *c, Draft *draft, Instruction *branch)
{
    const Arch *arch = c->arch;
    unsigned end = branch->at + branch->size_bytes;
    for (unsigned kind = 0; kind < arch->target->num_hole_kinds; kind++) {
        for (unsigned at = branch->at; at < end && arch->target->hole_kinds[kind].reach_log2;
             at += arch->instruction_align) {
            Hole hole = {.at = at, .source = HOLE_BRANCH, .kind = (uint8_t)kind};
            hole.addend = at == branch->at ? 0 : (int32_t)(at - end);
            if (!is_branch_hole(c, draft, branch, &hole))
                continue;
            arch->target->hole_kinds[kind].patch(tj_draft_code(draft) + at, 0, 0);
            tj_decode(c->decoder, tj_draft_code(draft), draft->code.size, branch->at, branch);
            branch->target = (int64_t)draft->code.size;
            tj_buffer_add(&draft->holes, &hole, sizeof hole);
            return true;
        }
    }
    return refuse(draft, "no kind of hole fits its branch");
}

static bool check_instructions(const Compiler *c, Trial *trial, int64_t taken, Body *body)
{
    Draft *draft = &trial->draft;
    for (unsigned i = 0; i < body->count; i++) {
        Instruction *instruction = &body->instructions[i];
        body->leaves = instruction->leaves;
        if (body->leaves)
            return refuse(draft, "it makes a call");
        /* The stitcher cleans the upper halves only where it sees wide values. */
        if (instruction->is_wide && trial->subject->widest == TY_V128)
            return refuse(draft, "it uses a wide register, and has no wide operand");
        for (unsigned j = 0; j < instruction->num_fields; j++) {
            const Field *field = &instruction->fields[j];
            if (field->is_register && field->value == UNSUPPORTED_REGISTER)
                return refuse(draft, "it uses a register tuple");
            body->uses_stack |= field->is_register && field->value == c->arch->stack_pointer;
        }
        body->written |= tj_gen_registers_of(instruction, true);
        if (!instruction->is_branch || instruction->target <= (int64_t)draft->code.size)
            continue;
        if (instruction->target != taken)
            return refuse(draft, "LLVM put part of it after its exit");
        if (!add_branch_hole(c, draft, instruction))
            return false;
    }
    return !body->uses_stack || refuse(draft, "it needs the stack");
}

static bool cut_out(const Compiler *c, Trial *trial, Body *body)
{
    Draft *draft = &trial->draft;
    Hole next;
    Hole taken = {0};
    unsigned opcode_bytes = 0;
    if (!take_marker(draft, NEXT_SYMBOL, &next) ||
        (trial->subject->is_branch && !take_marker(draft, TAKEN_SYMBOL, &taken)))
        return refuse(draft, "it never ends, or its branch goes only one way");
    if (trial->subject->is_branch && taken.at < next.at)
        return refuse(draft, "LLVM made it fall through when the branch is taken");
    for (size_t i = 0; i < BUFFER_COUNT(draft->holes, Hole); i++)
        body->leaves |= BUFFER_ITEMS(draft->holes, Hole)[i].source != HOLE_DATA;
    if (body->leaves)
        return refuse(draft, "it refers to a symbol");
    draft->names.size = 0;
    return decode_body(c, trial, &next, body, &opcode_bytes) &&
           check_instructions(c, trial, taken.at ? (int64_t)(taken.at - opcode_bytes) : NOWHERE,
                              body);
}

/* The registers that may be read after `reg` is first written. */
static WideSet read_after_write(const Body *body, Register reg)
{
    unsigned first = 0;
    while (first < body->count &&
           !(tj_gen_registers_of(&body->instructions[first], true) & tj_gen_register_bit(reg)))
        first++;
    unsigned from = first + 1;
    for (unsigned i = first; i < body->count; i++) {
        const Instruction *instruction = &body->instructions[i];
        if (instruction->is_branch && instruction->target <= instruction->at)
            from = 0;
        for (unsigned j = 0; j < instruction->num_fields; j++)
            if (instruction->fields[j].is_early && instruction->fields[j].value == reg && i < from)
                from = i;
    }
    WideSet read = 0;
    for (unsigned i = from; i < body->count; i++)
        read |= tj_gen_registers_of(&body->instructions[i], false);
    return read;
}

static void describe_output(const Trial *trial, const Body *body, Register reg, Operand *operand)
{
    WideSet read = read_after_write(body, reg);
    for (unsigned i = 0; i < trial->subject->num_inputs; i++) {
        if (body->pins[i] == reg)
            operand->tied = (uint8_t)i;
        else if (read & tj_gen_register_bit(body->pins[i]))
            operand->avoids |= (uint16_t)(1U << i);
    }
}

/* The stitcher gives the further vector registers of the widest CPUs only to a V512. */
static Type scratch_type(const Compiler *c, const Subject *s, Register reg)
{
    Type type = tj_gen_register_type(c->arch, reg);
    if (type != TY_V128)
        return type;
    return reg % CLASS_SIZE < c->cpu->num_registers[CLASS_VECTOR] ? (Type)s->widest : TY_V512;
}

static bool describe_operands(const Compiler *c, Trial *trial, Body *body)
{
    const Arch *arch = c->arch;
    const Subject *s = trial->subject;
    Draft *draft = &trial->draft;
    unsigned count = (unsigned)s->num_inputs + s->num_results;
    WideSet unchanged = trial->plan.kept;
    WideSet others = body->written;
    for (unsigned i = 0; i < count; i++) {
        WideSet bit = tj_gen_register_bit(trial->plan.pins[i]);
        body->pins[i] = trial->plan.pins[i];
        draft->operands[i] = (Operand){.type = s->types[i], .tied = NOT_TIED};
        unchanged = i < s->num_inputs ? unchanged | bit : unchanged & ~bit;
        others &= ~bit;
    }
    if (draft->starts_early)
        return refuse(draft, "LLVM put part of it before its inputs");
    if (body->written & unchanged)
        return refuse(draft, "it overwrites a live register");
    /* No hole could move a write that no instruction shows, as those of xrstor. */
    WideSet unseen = s->declared_clobbers & ~body->written;
    if (unseen & ~arch->kept)
        return refuse(draft, "its assembly clobbers a register that it does not name");
    draft->clobbers = (RegisterSet)((others | unseen) & arch->kept);
    if (draft->clobbers & arch->reserved)
        return refuse(draft, "it needs a reserved register");
    for (others &= ~arch->kept; others; others &= others - 1, count++, draft->num_scratch++) {
        if (count == MAX_INLINE_OPERANDS)
            return refuse(draft, "it needs too many registers");
        body->pins[count] = tj_gen_lowest_register(others);
        draft->operands[count] =
            (Operand){.type = (uint8_t)scratch_type(c, s, body->pins[count]), .tied = NOT_TIED};
    }
    unsigned num_masks = 0;
    for (unsigned i = 0; i < count; i++)
        num_masks += tj_type_is_mask(draft->operands[i].type);
    if (num_masks > MAX_MASK_OPERANDS)
        return refuse(draft, "it needs too many mask registers");
    for (unsigned i = s->num_inputs; i < count; i++)
        describe_output(trial, body, body->pins[i], &draft->operands[i]);
    return true;
}

bool tj_gen_read_body(const Compiler *compiler, Trial *trial, Body *body)
{
    body->count = 0;
    body->written = 0;
    body->uses_stack = body->leaves = false;
    return !trial->draft.error && cut_out(compiler, trial, body) &&
           describe_operands(compiler, trial, body);
}
