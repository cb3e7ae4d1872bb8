/* Stack memory, loads and stores, and the intrinsics that copy and fill. */
#include "dialects/llvm/llvm.h"
#include "dialects/older/older.h"
#include "lower/scalable/scalable.h"

enum { STACK_ALIGN_BYTES = 16, MAX_INLINE_BYTES = 64, MAX_SCALABLE_SLOT_BYTES = 4096 };

/* Nearly half of a C program's ops have `{alignment = N : i64}`. Takes that if N is 1, 2, 4 or 8,
 * and returns N; else 0. */
static inline uint32_t eat_small_alignment(Parser *p)
{
    static const char before[] = "{alignment = ";
    static const char after[] = " : i64}";
    const char *digit = p->at + sizeof before - 1;
    uint32_t bytes = (uint32_t)(*digit - '0');
    if (memcmp(p->at, before, sizeof before - 1) != 0 || bytes - 1 >= 8 || (bytes & (bytes - 1)) ||
        memcmp(digit + 1, after, sizeof after - 1) != 0)
        return 0;
    p->at = tj_skip_space(digit + sizeof after);
    return bytes;
}

static bool parse_access_keywords(Parser *p, Operation *op)
{
    if (tj_eat_word(p, "atomic") && !tj_llvm_parse_ordering(p, op, "ordering"))
        return false;
    tj_eat_word(p, "invariant");
    tj_eat_word(p, "invariant_group");
    return tj_llvm_parse_dereferenceable(p, op);
}

/* From the last operand to the colon. */
static inline bool parse_access(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && (*p->at == '{' || parse_access_keywords(p, op)) &&
           ((!op->attrs.count && eat_small_alignment(p)) || tj_parse_attr_dict(p, op)) &&
           tj_resolve(p, op, 0, tj_parse_colon_type(p));
}

static inline bool parse_volatile(Parser *p, Operation *op)
{
    return *p->at == '%' || tj_llvm_parse_flag(p, op, "volatile", "volatile_");
}

static bool parse_load(Parser *p, Operation *op)
{
    return parse_volatile(p, op) && parse_access(p, op) &&
           tj_add_result_type(
               p->l, op, tj_eat_text(p, "->") ? tj_parse_type(p) : tj_older_pointee(p, op, "'->'"));
}

static bool parse_store(Parser *p, Operation *op)
{
    return parse_volatile(p, op) && tj_parse_operand(p, op) && tj_expect(p, ',') &&
           parse_access(p, op) && tj_expect(p, ',') && tj_resolve(p, op, 1, tj_parse_type(p));
}

static inline unsigned access_effects(const Operation *op)
{
    return tj_find_attr(op, "volatile_") ? EFFECT_ORDERED : 0;
}

static bool lower_load(Lowerer *l, Operation *op)
{
    TypedValue address = op->operands.at[0];
    if (!tj_llvm_check_pointer(l, address) ||
        (op->attrs.count && !tj_verify_access(l, op, tj_result_type(l, op))))
        return false;
    if (tj_llvm_is_atomic(l, op))
        return tj_llvm_lower_atomic_load(l, op);
    return tj_result(l, op, tj_load(l, tj_result_type(l, op), address.one, 0, access_effects(op)));
}

static bool lower_store(Lowerer *l, Operation *op)
{
    TypedValue address = op->operands.at[1];
    if (!tj_llvm_check_pointer(l, address) ||
        (op->attrs.count && !tj_verify_access(l, op, op->operands.at[0].type)))
        return false;
    if (tj_llvm_is_atomic(l, op))
        return tj_llvm_lower_atomic_store(l, op);
    tj_store(l, op->operands.at[0], address.one, 0, access_effects(op));
    return true;
}

static bool parse_alloca(Parser *p, Operation *op)
{
    tj_eat_word(p, "inalloca");
    if (!tj_parse_operand(p, op) || !tj_expect_word(p, "x"))
        return false;
    op->type = tj_parse_type(p);
    if (!op->type)
        return false;
    uint32_t align_bytes = eat_small_alignment(p);
    return (align_bytes ? TJ_PUSH(p->l->scratch, op->numbers, align_bytes)
                        : tj_parse_attr_dict(p, op)) &&
           tj_expect(p, ':') && tj_parse_function_type(p, op, 0);
}

static Value round_up(Lowerer *l, Value value, uint32_t align_bytes)
{
    return tj_ir_binary(&l->ir, OP_AND, tj_offset_address(l, value, align_bytes - 1),
                        tj_i64(l, -(int64_t)align_bytes));
}

static Value allocate_dynamically(Lowerer *l, Value size_bytes, uint32_t align_bytes)
{
    uint32_t slack = align_bytes > STACK_ALIGN_BYTES ? align_bytes - STACK_ALIGN_BYTES : 0;
    size_bytes = round_up(l, tj_offset_address(l, size_bytes, slack), STACK_ALIGN_BYTES);
    l->num_lasting_allocas++;
    Op op = {.code = OP_ALLOCA, .type = TY_I64, .effects = EFFECT_ORDERED, .a = size_bytes};
    Value address = tj_ir_raw(&l->ir, op);
    return slack ? round_up(l, address, align_bytes) : address;
}

static bool lower_alloca(Lowerer *l, Operation *op)
{
    TypeRef element = tj_llvm_element_type(l, op);
    if (!element || !tj_llvm_check_operands(l, op, "i"))
        return false;
    uint32_t align_bytes =
        op->numbers.count ? (uint32_t)op->numbers.at[0] : tj_llvm_alignment(l, op, element);
    if (!align_bytes)
        return false;
    int64_t count;
    uint64_t size_bytes;
    uint64_t most_bytes = element->size_bytes * (element->is_scalable ? MAX_VSCALE : 1);
    /* Anywhere but in the entry block the op may run again, and must then give new memory. */
    if (l->ir.block == ENTRY_BLOCK && tj_llvm_is_constant(l, op->operands.at[0], &count) &&
        count >= 0 && !__builtin_mul_overflow(count, most_bytes, &size_bytes) &&
        (!element->is_scalable || size_bytes <= MAX_SCALABLE_SLOT_BYTES))
        return tj_llvm_pointer_result(l, op, tj_frame_memory(l, size_bytes, align_bytes));
    Value size = tj_ir_binary(&l->ir, OP_MUL, tj_llvm_index(l, op->operands.at[0], false),
                              tj_size_of(l, element));
    return tj_llvm_pointer_result(l, op, allocate_dynamically(l, size, align_bytes));
}

static bool lower_stack_save(Lowerer *l, Operation *op)
{
    Op save = {.code = OP_STACK_SAVE, .type = TY_I64, .effects = EFFECT_ORDERED};
    return tj_llvm_pointer_result(l, op, tj_ir_raw(&l->ir, save));
}

static bool lower_stack_restore(Lowerer *l, Operation *op)
{
    if (!tj_llvm_check_operands(l, op, "p"))
        return false;
    Value saved = op->operands.at[0].one;
    return tj_ir_raw(&l->ir, (Op){.code = OP_STACK_RESTORE, .effects = EFFECT_ORDERED, .a = saved});
}

/* OpDef.code of the transfers. The `.inline` ones have their length as an attribute. */
enum { MAY_OVERLAP = 1, LENGTH_IS_ATTR = 2 };

typedef struct Transfer {
    Value to, length;
    int64_t known_bytes; /* -1 if it is volatile or the length is not constant */
} Transfer;

/* `kinds` describes the two operands before the length. */
static bool decode_transfer(Lowerer *l, const Operation *op, const char *kinds, Transfer *transfer)
{
    int64_t is_volatile = 0;
    Attr attr = tj_find_attr(op, "isVolatile");
    if (!attr && op->operands.count == (uint32_t)op->def->num_operands && l->checked_bytes)
        return tj_op_error(l, "needs the attribute 'isVolatile'");
    if (!tj_llvm_check_operands(l, op, kinds) || (attr && !tj_attr_int(l, attr, &is_volatile)))
        return false;
    if (op->operands.count > 3 &&
        (op->operands.at[3].type != l->i1 || !tj_is_const(l, op->operands.at[3].one, &is_volatile)))
        is_volatile = 1;
    if ((op->def->code & LENGTH_IS_ATTR) && op->operands.count == 2) {
        attr = tj_require_attr(l, op, "len");
        if (!attr || !tj_attr_int(l, attr, &transfer->known_bytes))
            return false;
        transfer->length = tj_i64(l, transfer->known_bytes);
    } else if (tj_llvm_check_operands(l, op, "aai")) {
        transfer->length = tj_llvm_index(l, op->operands.at[2], false);
    } else {
        return false;
    }
    transfer->to = op->operands.at[0].one;
    if (!tj_is_const(l, transfer->length, &transfer->known_bytes) || is_volatile)
        transfer->known_bytes = -1;
    return true;
}

static bool is_short(const Transfer *transfer)
{
    return transfer->known_bytes >= 0 && transfer->known_bytes <= MAX_INLINE_BYTES;
}

static Type widest_piece(int64_t size_bytes)
{
    if (size_bytes >= 4)
        return size_bytes >= 8 ? TY_I64 : TY_I32;
    return size_bytes >= 2 ? TY_I16 : TY_I8;
}

static void move_inline(Lowerer *l, const Transfer *transfer, Value from)
{
    Value pieces[MAX_INLINE_BYTES / 8 + 2];
    unsigned count = 0;
    for (int64_t at = 0; at < transfer->known_bytes;) {
        Type type = widest_piece(transfer->known_bytes - at);
        pieces[count++] = tj_ir_load(&l->ir, type, from, at, 0);
        at += tj_type_bytes(type);
    }
    int64_t at = 0;
    for (unsigned i = 0; i < count; i++) {
        tj_ir_store(&l->ir, pieces[i], transfer->to, at, 0);
        at += tj_type_bytes(widest_piece(transfer->known_bytes - at));
    }
}

static bool lower_copy(Lowerer *l, Operation *op)
{
    Transfer transfer;
    if (!decode_transfer(l, op, "pp", &transfer))
        return false;
    Value from = op->operands.at[1].one;
    bool may_overlap = op->def->code & MAY_OVERLAP;
    if (!may_overlap && transfer.known_bytes >= 0)
        tj_copy_bytes(l, transfer.to, from, (uint64_t)transfer.known_bytes);
    else if (is_short(&transfer))
        move_inline(l, &transfer, from);
    else
        tj_call_runtime(l, may_overlap ? "memmove" : "memcpy", TY_VOID,
                        (Value[]){transfer.to, from, transfer.length}, 3);
    return true;
}

static bool lower_fill(Lowerer *l, Operation *op)
{
    IrBuilder *builder = &l->ir;
    Transfer transfer;
    if (!decode_transfer(l, op, "pi", &transfer))
        return false;
    if (op->operands.at[1].type != l->i8)
        return tj_op_error(l, "needs an i8 to fill with");
    Value byte = op->operands.at[1].one;
    if (!is_short(&transfer)) {
        Value args[] = {transfer.to, tj_ir_unary(builder, OP_ZEXT, TY_I32, byte), transfer.length};
        tj_call_runtime(l, "memset", TY_VOID, args, 3);
        return true;
    }
    Value word = tj_ir_binary(builder, OP_MUL, tj_ir_unary(builder, OP_ZEXT, TY_I64, byte),
                              tj_i64(l, 0x0101010101010101));
    for (int64_t at = 0; at < transfer.known_bytes;) {
        Type type = widest_piece(transfer.known_bytes - at);
        tj_ir_store(builder, tj_ir_unary(builder, OP_TRUNC, type, word), transfer.to, at, 0);
        at += tj_type_bytes(type);
    }
    return true;
}

const OpDef tj_llvm_memory_ops[] = {
    {"llvm.load", parse_load, lower_load, 1, TRAIT_LLVM, 0},
    {"llvm.store", parse_store, lower_store, 2, TRAIT_LLVM, 0},
    {"llvm.alloca", parse_alloca, lower_alloca, 1, TRAIT_LLVM, 0},
    {"llvm.intr.stacksave", tj_parse_result_only, lower_stack_save, 0, TRAIT_LLVM, 0},
    {"llvm.intr.stackrestore", tj_parse_typed_operands, lower_stack_restore, 1, TRAIT_LLVM, 0},
    {"llvm.intr.memcpy", NULL, lower_copy, 3, TRAIT_LLVM, 0},
    {"llvm.intr.memcpy.inline", NULL, lower_copy, 2, TRAIT_LLVM, LENGTH_IS_ATTR},
    {"llvm.intr.memmove", NULL, lower_copy, 3, TRAIT_LLVM, MAY_OVERLAP},
    {"llvm.intr.memset", NULL, lower_fill, 3, TRAIT_LLVM, 0},
    {"llvm.intr.memset.inline", NULL, lower_fill, 2, TRAIT_LLVM, LENGTH_IS_ATTR},
    {0},
};
