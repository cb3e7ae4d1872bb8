/* Prints templates, with a different register patched in for each operand. */
#include "gen/show.h"

#include "gen/listing.h"
#include "target/gen/arch.h"

#include <capstone/capstone.h>
#include <string.h>

void tj_gen_list_entry(const PackEntry *entry, Buffer *out)
{
    tj_buffer_print(out, "%-32.*s ", (int)entry->key_bytes, entry->key);
    if (entry->kind != ENTRY_TEMPLATES) {
        tj_buffer_print(out, "record  %5u bytes\n", entry->payload_bytes);
        return;
    }
    const Template *t = tj_pack_payload(entry);
    tj_buffer_print(out, "%s  %5u bytes %3u instructions\n",
                    t->kind == TEMPLATE_INLINE ? "inline" : "kernel", t->code_bytes,
                    t->num_instructions);
}

/* Vector registers are named as wide as `like`, if it is a fixed-length vector. */
static void print_set(const Arch *arch, WideSet set, Type like, Buffer *out)
{
    for (; set; set &= set - 1) {
        Register reg = tj_gen_lowest_register(set);
        Type type = tj_type_is_vector(like) ? like : tj_gen_register_type(arch, reg);
        tj_buffer_print(out, " %s", arch->register_name(reg, type).text);
    }
}

static WideSet registers_like(const Cpu *cpu, const Template *t, Type type)
{
    unsigned class = tj_gen_type_class(type);
    bool has_more =
        class == CLASS_VECTOR && t->features & tj_gen_arch(cpu->target)->widest_features;
    unsigned count = has_more ? CLASS_SIZE : cpu->num_registers[class];
    return (((WideSet)1 << count) - 1) << class * CLASS_SIZE;
}

static void print_choice(const Cpu *cpu, const Template *t, const Operand *operand, Buffer *out)
{
    const Arch *arch = tj_gen_arch(cpu->target);
    unsigned shift = tj_gen_type_class(operand->type) * CLASS_SIZE;
    WideSet all = registers_like(cpu, t, operand->type);
    WideSet allowed = (WideSet)operand->allowed << shift & all;
    WideSet missing =
        all & ~allowed & ~(WideSet)t->clobbers & ~tj_gen_register_bit(arch->stack_pointer);
    bool is_short = __builtin_popcountll((uint64_t)(allowed >> shift)) <
                    __builtin_popcountll((uint64_t)(missing >> shift));
    if (missing) {
        tj_buffer_print(out, is_short ? ", only" : ", never");
        print_set(arch, is_short ? allowed : missing, operand->type, out);
    }
    if (operand->tied != NOT_TIED)
        tj_buffer_print(out, ", tied to input %u", operand->tied);
    for (unsigned i = 0; i < t->num_inputs; i++)
        if (operand->avoids >> i & 1)
            tj_buffer_print(out, ", avoids input %u", i);
}

static void print_operands(const Cpu *cpu, const Template *t, Register *registers, Buffer *out)
{
    const Arch *arch = tj_gen_arch(cpu->target);
    /* The first mask register of the widest CPUs cannot mask an instruction. */
    WideSet taken = arch->reserved | (arch->widest_features ? tj_gen_register_bit(FIRST_MASK) : 0);
    for (unsigned i = 0; i < tj_template_num_operands(t); i++) {
        const Operand *operand = &t->operands[i];
        const char *role = i < (unsigned)t->num_inputs + t->num_results ? "result" : "scratch";
        tj_buffer_print(out, "  %-7s %s", i < t->num_inputs ? "input" : role,
                        tj_type_name(operand->type));
        if (t->kind == TEMPLATE_INLINE) {
            WideSet allowed = (WideSet)operand->allowed
                              << tj_gen_type_class(operand->type) * CLASS_SIZE;
            WideSet choice = allowed & ~taken ? allowed & ~taken : allowed;
            registers[i] =
                operand->tied < i ? registers[operand->tied] : tj_gen_lowest_register(choice);
            taken |= tj_gen_register_bit(registers[i]);
            tj_buffer_print(out, " as %s", arch->register_name(registers[i], operand->type).text);
            print_choice(cpu, t, operand, out);
        }
        tj_buffer_print(out, "\n");
    }
    if (t->clobbers) {
        tj_buffer_print(out, "  clobbers");
        print_set(arch, t->clobbers, TY_VOID, out);
        tj_buffer_print(out, "\n");
    }
}

static void print_hole(const Arch *arch, const Template *t, const Hole *hole, Buffer *out)
{
    static const char *const sources[] = {"immediate", "displacement", "branch",
                                          "data",      "symbol ",      "slot of "};
    tj_buffer_print(out, "  ; %s: %s%s%s", arch->target->hole_kinds[hole->kind].name,
                    hole->negated ? "-" : "", sources[hole->source],
                    hole->source >= HOLE_SYMBOL ? tj_template_text(t) + hole->name : "");
    if (hole->addend)
        tj_buffer_print(out, "%+d", hole->addend);
    if (hole->source > HOLE_DISPLACEMENT || t->numbers[hole->source].by_trial)
        return;
    const NumberRange *range = &t->numbers[hole->source];
    tj_buffer_print(out, " in %d..%d", range->min, range->max);
    if (range->zero_bits)
        tj_buffer_print(out, " by %u", range->zero_bits + 1U);
}

static void print_code(const Arch *arch, const Template *t, const uint8_t *code, Buffer *out)
{
    csh capstone;
    if (!tj_gen_open_capstone(arch, &capstone))
        return;
    const Hole *holes = tj_template_holes(t);
    for (size_t at = 0, used; at < t->code_bytes; at += used) {
        char text[MAX_SPELLED_BYTES];
        used = tj_gen_spell(arch, capstone, code + at, t->code_bytes - at, at, text);
        tj_buffer_print(out, "  %4zx  %s", at, used ? text : ".byte");
        for (bool is_unknown = !used;
             is_unknown && used < arch->instruction_align && at + used < t->code_bytes; used++)
            tj_buffer_print(out, "%s 0x%02x", used ? "," : "", code[at + used]);
        for (unsigned j = 0; j < t->num_holes; j++)
            if (holes[j].at - at < used)
                print_hole(arch, t, &holes[j], out);
        tj_buffer_print(out, "\n");
    }
    cs_close(&capstone);
}

static void show_template(const Cpu *cpu, const PackEntry *entry, const Template *t, Buffer *out)
{
    const Arch *arch = tj_gen_arch(cpu->target);
    static const char *const effects[] = {"reads", "writes", "traps", "ordered"};
    const char *kind = t->by_address ? "kernel by address" : "kernel";
    tj_buffer_print(out, "%.*s: %s, %u bytes", (int)entry->key_bytes, entry->key,
                    t->kind == TEMPLATE_INLINE ? "inline" : kind, t->code_bytes);
    if (t->data_bytes)
        tj_buffer_print(out, ", %u of data", t->data_bytes);
    for (unsigned i = 0; i < COUNT_OF(effects); i++)
        if (t->effects >> i & 1)
            tj_buffer_print(out, ", %s", effects[i]);
    for (unsigned left = t->features; left; left &= left - 1)
        tj_buffer_print(out, ", needs %s", tj_feature_name(arch->target->cpus, left));
    tj_buffer_print(out, "\n");
    Register registers[MAX_INLINE_OPERANDS] = {0};
    Buffer code = {0};
    print_operands(cpu, t, registers, out);
    tj_buffer_add(&code, tj_template_code(t), t->code_bytes);
    tj_template_patch_registers(t, (uint8_t *)code.at, registers);
    print_code(arch, t, (uint8_t *)code.at, out);
    tj_buffer_free(&code);
}

void tj_gen_show_entry(const Cpu *cpu, const PackEntry *entry, Buffer *out)
{
    if (entry->kind != ENTRY_TEMPLATES) {
        tj_gen_list_entry(entry, out);
        return;
    }
    for (const Template *t = tj_pack_payload(entry); t; t = tj_template_next(t))
        show_template(cpu, entry, t, out);
}
