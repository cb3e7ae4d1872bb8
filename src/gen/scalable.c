/* Takes scalable values apart into registers and puts them together, by casts that mostly cost
 * nothing. */
#include "gen/scalable.h"

#include "gen/boundary.h"
#include "gen/util.h"

#include <stdlib.h>
#include <string.h>

enum { GRANULE_BITS = 128, MASK_LANES = 16 };

/* How one vector is cut. */
typedef struct Cut {
    LLVMContextRef context;
    LLVMTypeRef element;
    unsigned element_bits;
    unsigned lanes; /* of a part */
    unsigned num_parts;
} Cut;

static unsigned num_members(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMArrayTypeKind: return (unsigned)LLVMGetArrayLength2(type);
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    default: return 0;
    }
}

static LLVMTypeRef member_type(LLVMTypeRef type, unsigned index)
{
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetElementType(type)
                                                      : LLVMStructGetTypeAtIndex(type, index);
}

bool tj_gen_is_scalable(LLVMTypeRef type)
{
    for (; num_members(type); type = member_type(type, 0))
        for (unsigned i = 1; i < num_members(type); i++)
            if (member_type(type, i) != member_type(type, 0))
                return false;
    return LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind;
}

static unsigned bits_of(LLVMTypeRef element)
{
    switch (LLVMGetTypeKind(element)) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(element);
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    default: return 64;
    }
}

/* The runtime's src/lower/scalable/values.c must agree. */
static Cut cut_of(LLVMTypeRef vector)
{
    Cut cut = {.context = LLVMGetTypeContext(vector), .element = LLVMGetElementType(vector)};
    cut.element_bits = bits_of(cut.element);
    unsigned length = LLVMGetVectorSize(vector);
    cut.lanes = cut.element_bits == 1 ? 1 : 2;
    while (cut.lanes < length && cut.lanes < MASK_LANES &&
           2 * cut.lanes * cut.element_bits <= GRANULE_BITS)
        cut.lanes *= 2;
    cut.num_parts = (length + cut.lanes - 1) / cut.lanes;
    return cut;
}

unsigned tj_gen_scalable_parts(LLVMTypeRef type, Type *part)
{
    if (num_members(type))
        return num_members(type) * tj_gen_scalable_parts(member_type(type, 0), part);
    Cut cut = cut_of(type);
    *part = cut.element_bits == 1 ? TY_MASK : TY_SCALABLE;
    return cut.num_parts;
}

/* `types` are those that the intrinsic's name is overloaded on. */
static LLVMValueRef call_intrinsic(LLVMBuilderRef b, const char *name, LLVMTypeRef *types,
                                   size_t num_types, LLVMValueRef *args, unsigned num_args)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(b)));
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
        module, LLVMLookupIntrinsicID(name, strlen(name)), types, num_types);
    return LLVMBuildCall2(b, LLVMGlobalGetValueType(callee), callee, args, num_args, "");
}

static LLVMValueRef word(LLVMTypeRef like, unsigned number)
{
    return LLVMConstInt(LLVMInt64TypeInContext(LLVMGetTypeContext(like)), number, false);
}

static LLVMValueRef insert(LLVMBuilderRef b, LLVMValueRef whole, LLVMValueRef piece, unsigned lane)
{
    LLVMTypeRef types[] = {LLVMTypeOf(whole), LLVMTypeOf(piece)};
    LLVMValueRef args[] = {whole, piece, word(types[0], lane)};
    return types[0] == types[1] ? piece
                                : call_intrinsic(b, "llvm.vector.insert", types, 2, args, 3);
}

static LLVMValueRef extract(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef whole, unsigned lane)
{
    LLVMTypeRef types[] = {type, LLVMTypeOf(whole)};
    LLVMValueRef args[] = {whole, word(type, lane)};
    return types[0] == types[1] ? whole
                                : call_intrinsic(b, "llvm.vector.extract", types, 2, args, 2);
}

static LLVMTypeRef part_of_integers(const Cut *cut, unsigned bits)
{
    return LLVMScalableVectorType(LLVMIntTypeInContext(cut->context, bits), cut->lanes);
}

static bool holds_pointers(const Cut *cut)
{
    return LLVMGetTypeKind(cut->element) == LLVMPointerTypeKind;
}

static LLVMValueRef from_carrier(LLVMBuilderRef b, const Cut *cut, LLVMValueRef part)
{
    LLVMTypeRef type = LLVMScalableVectorType(cut->element, cut->lanes);
    if (cut->element_bits == 1)
        return cut->lanes == MASK_LANES
                   ? part
                   : call_intrinsic(b, "llvm.aarch64.sve.convert.from.svbool", &type, 1, &part, 1);
    part = LLVMBuildBitCast(b, part, part_of_integers(cut, GRANULE_BITS / cut->lanes), "");
    part = LLVMBuildTrunc(b, part, part_of_integers(cut, cut->element_bits), "");
    return (holds_pointers(cut) ? LLVMBuildIntToPtr : LLVMBuildBitCast)(b, part, type, "");
}

/* Inline assembly takes only whole registers, so lanes that are spread out cost an `and`. */
static LLVMValueRef to_carrier(LLVMBuilderRef b, const Cut *cut, LLVMValueRef part)
{
    LLVMTypeRef type = LLVMTypeOf(part);
    if (cut->element_bits == 1)
        return cut->lanes == MASK_LANES
                   ? part
                   : call_intrinsic(b, "llvm.aarch64.sve.convert.to.svbool", &type, 1, &part, 1);
    part = (holds_pointers(cut) ? LLVMBuildPtrToInt : LLVMBuildBitCast)(
        b, part, part_of_integers(cut, cut->element_bits), "");
    part = LLVMBuildZExt(b, part, part_of_integers(cut, GRANULE_BITS / cut->lanes), "");
    return LLVMBuildBitCast(b, part, tj_gen_carrier(cut->context, TY_SCALABLE), "");
}

LLVMValueRef tj_gen_scalable_join(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef **parts)
{
    if (num_members(type)) {
        LLVMValueRef whole = LLVMGetPoison(type);
        for (unsigned i = 0; i < num_members(type); i++)
            whole = LLVMBuildInsertValue(
                b, whole, tj_gen_scalable_join(b, member_type(type, i), parts), i, "");
        return whole;
    }
    Cut cut = cut_of(type);
    LLVMValueRef whole =
        LLVMGetPoison(LLVMScalableVectorType(cut.element, cut.lanes * cut.num_parts));
    for (unsigned i = 0; i < cut.num_parts; i++)
        whole = insert(b, whole, from_carrier(b, &cut, *(*parts)++), i * cut.lanes);
    return extract(b, type, whole, 0);
}

void tj_gen_scalable_split(LLVMBuilderRef b, LLVMValueRef value, LLVMValueRef **parts)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    for (unsigned i = 0; i < num_members(type); i++)
        tj_gen_scalable_split(b, LLVMBuildExtractValue(b, value, i, ""), parts);
    if (num_members(type))
        return;
    Cut cut = cut_of(type);
    LLVMTypeRef padded = LLVMScalableVectorType(cut.element, cut.lanes * cut.num_parts);
    value = insert(b, LLVMGetPoison(padded), value, 0);
    for (unsigned i = 0; i < cut.num_parts; i++) {
        *(*parts)++ = to_carrier(
            b, &cut,
            extract(b, LLVMScalableVectorType(cut.element, cut.lanes), value, i * cut.lanes));
    }
}

static LLVMValueRef address_of_part(LLVMBuilderRef b, LLVMTypeRef carrier, LLVMValueRef address,
                                    unsigned index)
{
    LLVMValueRef offset = word(carrier, index);
    return LLVMBuildGEP2(b, carrier, address, &offset, 1, "");
}

LLVMValueRef tj_gen_scalable_load(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef address)
{
    Type part;
    unsigned count = tj_gen_scalable_parts(type, &part);
    LLVMTypeRef carrier = tj_gen_carrier(LLVMGetTypeContext(type), part);
    LLVMValueRef *parts = (LLVMValueRef *)tj_gen_alloc(count, sizeof *parts);
    for (unsigned i = 0; i < count; i++)
        parts[i] = LLVMBuildLoad2(b, carrier, address_of_part(b, carrier, address, i), "");
    LLVMValueRef *next = parts;
    LLVMValueRef value = tj_gen_scalable_join(b, type, &next);
    free((void *)parts);
    return value;
}

void tj_gen_scalable_store(LLVMBuilderRef b, LLVMValueRef value, LLVMValueRef address)
{
    Type part;
    unsigned count = tj_gen_scalable_parts(LLVMTypeOf(value), &part);
    LLVMValueRef *parts = (LLVMValueRef *)tj_gen_alloc(count, sizeof *parts);
    LLVMValueRef *next = parts;
    tj_gen_scalable_split(b, value, &next);
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(b, parts[i], address_of_part(b, LLVMTypeOf(parts[i]), address, i));
    free((void *)parts);
}
