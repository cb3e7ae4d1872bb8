/* Converts between LLVM values and operands, by casts that cost no instruction where possible. */
#include "gen/boundary.h"

#include "gen/scalable.h"

static unsigned scalar_bits(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(type);
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind:
    case LLVMPointerTypeKind: return 64;
    case LLVMX86_FP80TypeKind: return 80;
    case LLVMFP128TypeKind: return 128;
    default: return 0;
    }
}

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static uint64_t bits_of(LLVMTypeRef type)
{
    return is_vector(type)
               ? (uint64_t)LLVMGetVectorSize(type) * scalar_bits(LLVMGetElementType(type))
               : scalar_bits(type);
}

/* 0 unless a vector's elements are whole lanes. */
static unsigned lane_bits(LLVMTypeRef type)
{
    unsigned bits = is_vector(type) ? scalar_bits(LLVMGetElementType(type)) : 0;
    return bits >= 8 && !(bits & (bits - 1)) ? bits : 0;
}

/* How many of a vector's elements fill a register; 0 unless they are whole lanes. */
static unsigned lanes_per_register(LLVMTypeRef type, Type part)
{
    unsigned bits = part == TY_BITS ? 1 : lane_bits(type);
    return bits ? tj_type_bits(part) / bits : 0;
}

unsigned tj_gen_parts_of(Boundary boundary, LLVMTypeRef type, Type *part)
{
    if (tj_gen_is_scalable(type))
        return tj_gen_scalable_parts(type, part);
    uint64_t bits = bits_of(type);
    if (boundary.has_bit_masks && is_vector(type) && bits == LLVMGetVectorSize(type) &&
        (bits == 8 || bits == 16 || bits == 32 || bits == 64)) {
        *part = TY_BITS;
        return 1;
    }
    bool may_be_wide = lane_bits(type) && lane_bits(type) <= 64;
    if (!boundary.vector_bytes && (is_vector(type) || bits > 64)) {
        *part = TY_I64;
        return is_vector(type) || bits > 128 ? 0 : 2;
    }
    if (!bits || bits > (may_be_wide ? 8U * boundary.vector_bytes : 128))
        return 0;
    switch (LLVMGetTypeKind(type)) {
    case LLVMFloatTypeKind: *part = TY_F32; return 1;
    case LLVMDoubleTypeKind: *part = TY_F64; return 1;
    case LLVMVectorTypeKind:
    case LLVMX86_FP80TypeKind:
    case LLVMFP128TypeKind: *part = tj_vector_register(bits / 8); return 1;
    default:
        for (*part = TY_I1; *part < TY_I64 && tj_type_bits(*part) < bits;)
            ++*part;
        return bits > 64 ? 2 : 1;
    }
}

LLVMTypeRef tj_gen_carrier(LLVMContextRef context, Type type)
{
    switch (type) {
    case TY_F32: return LLVMFloatTypeInContext(context);
    case TY_F64: return LLVMDoubleTypeInContext(context);
    case TY_V128:
    case TY_V256:
    case TY_V512: return LLVMVectorType(LLVMInt64TypeInContext(context), tj_type_bits(type) / 64);
    case TY_BITS: return LLVMVectorType(LLVMInt1TypeInContext(context), tj_type_bits(type));
    case TY_SCALABLE: return LLVMScalableVectorType(LLVMInt64TypeInContext(context), 2);
    case TY_MASK: return LLVMScalableVectorType(LLVMInt1TypeInContext(context), 16);
    default: return LLVMInt64TypeInContext(context);
    }
}

static LLVMTypeRef integer_type(LLVMValueRef like, uint64_t bits)
{
    return LLVMIntTypeInContext(LLVMGetTypeContext(LLVMTypeOf(like)), (unsigned)bits);
}

static bool holds_pointers(LLVMTypeRef type)
{
    return LLVMGetTypeKind(is_vector(type) ? LLVMGetElementType(type) : type) ==
           LLVMPointerTypeKind;
}

/* The same with i64 in place of pointers, which cannot be bitcast. */
static LLVMTypeRef without_pointers(LLVMTypeRef type)
{
    if (!holds_pointers(type))
        return type;
    LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetTypeContext(type));
    return is_vector(type) ? LLVMVectorType(word, LLVMGetVectorSize(type)) : word;
}

static LLVMValueRef resize_vector(LLVMBuilderRef b, LLVMValueRef vector, unsigned length)
{
    unsigned old_length = LLVMGetVectorSize(LLVMTypeOf(vector));
    if (old_length == length)
        return vector;
    LLVMTypeRef index = integer_type(vector, 32);
    LLVMValueRef mask[MAX_VECTOR_BYTES];
    for (unsigned i = 0; i < length; i++)
        mask[i] = i < old_length ? LLVMConstInt(index, i, false) : LLVMGetPoison(index);
    return LLVMBuildShuffleVector(b, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  LLVMConstVector(mask, length), "");
}

static LLVMValueRef join_bits(LLVMBuilderRef b, Boundary boundary, LLVMTypeRef type,
                              LLVMValueRef **parts)
{
    Type part;
    unsigned num_parts = tj_gen_parts_of(boundary, type, &part);
    LLVMValueRef value = *(*parts)++;
    if (part == TY_F32 || part == TY_F64)
        return value;
    unsigned lanes = lanes_per_register(type, part);
    if (lanes) {
        value = LLVMBuildBitCast(b, value, LLVMVectorType(LLVMGetElementType(type), lanes), "");
        return resize_vector(b, value, LLVMGetVectorSize(type));
    }
    LLVMTypeRef wide = integer_type(value, 128);
    if (part == TY_V128) {
        value = LLVMBuildBitCast(b, value, wide, "");
    } else if (num_parts == 2) {
        LLVMValueRef high = LLVMBuildZExt(b, *(*parts)++, wide, "");
        high = LLVMBuildShl(b, high, LLVMConstInt(wide, 64, false), "");
        value = LLVMBuildOr(b, high, LLVMBuildZExt(b, value, wide, ""), "");
    }
    value = LLVMBuildTrunc(b, value, integer_type(value, bits_of(type)), "");
    return LLVMBuildBitCast(b, value, type, "");
}

LLVMValueRef tj_gen_join(LLVMBuilderRef b, Boundary boundary, LLVMTypeRef type,
                         LLVMValueRef **parts)
{
    if (tj_gen_is_scalable(type))
        return tj_gen_scalable_join(b, type, parts);
    LLVMValueRef value = join_bits(b, boundary, without_pointers(type), parts);
    return holds_pointers(type) ? LLVMBuildIntToPtr(b, value, type, "") : value;
}

void tj_gen_split(LLVMBuilderRef b, Boundary boundary, LLVMValueRef value, LLVMValueRef **parts)
{
    if (tj_gen_is_scalable(LLVMTypeOf(value))) {
        tj_gen_scalable_split(b, value, parts);
        return;
    }
    LLVMTypeRef type = without_pointers(LLVMTypeOf(value));
    if (type != LLVMTypeOf(value))
        value = LLVMBuildPtrToInt(b, value, type, "");
    Type part;
    unsigned num_parts = tj_gen_parts_of(boundary, type, &part);
    LLVMTypeRef carrier = tj_gen_carrier(LLVMGetTypeContext(type), part);
    unsigned lanes = lanes_per_register(type, part);
    if (lanes) {
        value = resize_vector(b, value, lanes);
    } else if (part != TY_F32 && part != TY_F64) {
        unsigned bits = num_parts * tj_type_bits(part);
        value = LLVMBuildBitCast(b, value, integer_type(value, bits_of(type)), "");
        value = LLVMBuildZExt(b, value, integer_type(value, bits), "");
    }
    if (num_parts == 2) {
        *(*parts)++ = LLVMBuildTrunc(b, value, carrier, "");
        value = LLVMBuildLShr(b, value, LLVMConstInt(LLVMTypeOf(value), 64, false), "");
        value = LLVMBuildTrunc(b, value, carrier, "");
    }
    *(*parts)++ = tj_type_is_vector(part) ? LLVMBuildBitCast(b, value, carrier, "") : value;
}
