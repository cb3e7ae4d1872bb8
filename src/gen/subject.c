/* Reads a function's `tjit.` attributes from MLIR, and its operands and effects from LLVM IR. */
#include "gen/subject.h"

#include "gen/boundary.h"

#include <ctype.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <stdio.h>
#include <string.h>

static MlirAttribute attribute(MlirOperation op, const char *name)
{
    return mlirOperationGetAttributeByName(op, mlirStringRefCreateFromCString(name));
}

static MlirAttribute argument_attribute(MlirOperation op, unsigned index, const char *name)
{
    MlirAttribute all = attribute(op, "arg_attrs");
    return mlirAttributeIsNull(all)
               ? all
               : mlirDictionaryAttrGetElementByName(mlirArrayAttrGetElement(all, index),
                                                    mlirStringRefCreateFromCString(name));
}

static bool has_attribute(MlirOperation op, const char *name)
{
    return !mlirAttributeIsNull(attribute(op, name));
}

static bool text_is(MlirStringRef text, const char *expected)
{
    return mlirStringRefEqual(text, mlirStringRefCreateFromCString(expected));
}

static bool is_subject(MlirOperation op)
{
    if (!text_is(mlirIdentifierStr(mlirOperationGetName(op)), "func.func"))
        return false;
    MlirAttribute visibility = attribute(op, "sym_visibility");
    return !mlirBlockIsNull(mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0))) &&
           (mlirAttributeIsNull(visibility) ||
            text_is(mlirStringAttrGetValue(visibility), "public"));
}

static void read_number(Subject *s, HoleSource source, unsigned index, MlirType type,
                        MlirAttribute mark)
{
    unsigned bits = mlirTypeIsAInteger(type) ? mlirIntegerTypeGetWidth(type) : 64;
    if (!(mlirTypeIsAInteger(type) || mlirTypeIsAIndex(type)) || bits < 8 || bits > 64 ||
        s->numbers[source].index != NO_ARGUMENT) {
        s->error = "it may have one immediate and one displacement, each of 8 to 64 bits";
        return;
    }
    NumberArgument *number = &s->numbers[source];
    int64_t max = INT64_MAX >> (64 - bits);
    *number = (NumberArgument){(int)index, bits, -max - 1, max};
    if (mlirAttributeIsADenseI64Array(mark) && mlirDenseArrayGetNumElements(mark) == 2) {
        number->min = mlirDenseI64ArrayGetElement(mark, 0);
        number->max = mlirDenseI64ArrayGetElement(mark, 1);
    } else if (!mlirAttributeIsAUnit(mark)) {
        s->error = "the limits of a number are written as array<i64: MIN, MAX>";
    }
}

static void read_arguments(Subject *s, MlirOperation op, MlirType signature)
{
    static const char *const marks[] = {"tjit.immediate", "tjit.displacement"};
    for (unsigned i = 0; i < s->num_arguments; i++) {
        MlirType type = mlirFunctionTypeGetInput(signature, i);
        if (mlirTypeIsAMemRef(type))
            s->descriptor_words[i] = (uint8_t)(3 + 2 * mlirShapedTypeGetRank(type));
        else if (mlirTypeIsAUnrankedMemRef(type))
            s->descriptor_words[i] = 2;
        s->by_address |= s->descriptor_words[i] != 0;
        for (unsigned source = 0; source < COUNT_OF(marks); source++) {
            MlirAttribute mark = argument_attribute(op, i, marks[source]);
            if (!mlirAttributeIsNull(mark))
                read_number(s, source, i, type, mark);
        }
        if (!mlirAttributeIsNull(argument_attribute(op, i, "tjit.accumulator")))
            s->accumulator = (int)i;
    }
}

static void read_function(Subject *s, MlirOperation op)
{
    tj_buffer_add_mlir(mlirStringAttrGetValue(attribute(op, "sym_name")), &s->key);
    s->is_branch = has_attribute(op, "tjit.branch");
    s->is_optional = has_attribute(op, "tjit.optional");
    s->must_be_kernel = has_attribute(op, "tjit.kernel");
    if (has_attribute(op, "tjit.features") &&
        mlirAttributeIsAString(attribute(op, "tjit.features")))
        tj_buffer_add_mlir(mlirStringAttrGetValue(attribute(op, "tjit.features")),
                           &s->feature_names);
    s->max_instructions = MAX_INLINE_INSTRUCTIONS;
    if (s->is_optional && mlirAttributeIsAInteger(attribute(op, "tjit.optional")))
        s->max_instructions = (unsigned)mlirIntegerAttrGetValueInt(attribute(op, "tjit.optional"));

    MlirType signature = mlirTypeAttrGetValue(attribute(op, "function_type"));
    s->num_arguments = (unsigned)mlirFunctionTypeGetNumInputs(signature);
    s->num_returned = (unsigned)mlirFunctionTypeGetNumResults(signature);
    if (s->num_arguments + s->num_returned > MAX_OPERANDS) {
        s->error = "it has more than 64 arguments and results";
        return;
    }
    read_arguments(s, op, signature);
    for (unsigned i = 0; i < s->num_returned; i++) {
        tj_buffer_print(&s->result_types, "%s", i ? ", " : "");
        mlirTypePrint(mlirFunctionTypeGetResult(signature, i), tj_buffer_add_mlir,
                      &s->result_types);
    }
    s->must_be_inline =
        has_attribute(op, "tjit.inline") || s->is_optional || s->is_branch || tj_gen_has_numbers(s);
    if (s->is_branch && (s->num_returned != 1 || strcmp(s->result_types.at, "i1") != 0))
        s->error = "a branch must return one i1";
}

void tj_gen_collect_subjects(MlirModule module, Buffer *subjects)
{
    MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
    for (; !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op)) {
        if (!is_subject(op))
            continue;
        Subject s = {.numbers = {{.index = NO_ARGUMENT}, {.index = NO_ARGUMENT}},
                     .accumulator = NO_ARGUMENT};
        read_function(&s, op);
        (void)snprintf(s.symbol, sizeof s.symbol, "tjit.op.%u",
                       (unsigned)BUFFER_COUNT(*subjects, Subject));
        MlirAttribute name = mlirStringAttrGet(mlirModuleGetContext(module),
                                               mlirStringRefCreateFromCString(s.symbol));
        mlirOperationSetAttributeByName(op, mlirStringRefCreateFromCString("sym_name"), name);
        tj_buffer_add(subjects, &s, sizeof s);
    }
}

void tj_gen_make_reference(Subject *s)
{
    s->is_reference = s->must_be_kernel = true;
    s->is_branch = s->is_optional = s->must_be_inline = false;
}

static LLVMAttributeRef function_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

/* LLVM's `memory` attribute has two bits for each kind of location: reads, then writes. */
static unsigned memory_effects(LLVMValueRef function)
{
    LLVMAttributeRef memory = function_attribute(function, "memory");
    uint64_t bits = memory ? LLVMGetEnumAttributeValue(memory) : UINT64_MAX;
    return (bits & 0x5555555555555555 ? EFFECT_READS : 0) |
           (bits & 0xaaaaaaaaaaaaaaaa ? EFFECT_WRITES : 0);
}

static unsigned call_effects(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAFunction(callee))
        return EFFECT_ANY;
    if (function_attribute(callee, "speculatable"))
        return 0;
    bool is_tame = LLVMGetIntrinsicID(callee) ? function_attribute(callee, "willreturn") != NULL
                                              : !(memory_effects(callee) & EFFECT_WRITES);
    return is_tame ? EFFECT_TRAPS : EFFECT_TRAPS | EFFECT_ORDERED;
}

static unsigned instruction_effects(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem: return EFFECT_TRAPS;
    case LLVMLoad:
    case LLVMStore:
        return LLVMGetVolatile(instruction) ||
                       LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic
                   ? EFFECT_ANY
                   : EFFECT_TRAPS;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence: return EFFECT_ANY;
    case LLVMCall: return call_effects(instruction);
    default: return 0;
    }
}

static uint8_t effects_of(LLVMValueRef function)
{
    unsigned effects = memory_effects(function);
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
            effects |= instruction_effects(i);
    return (uint8_t)effects;
}

/* Each is spelled `~{NAME}` among the constraints. */
static WideSet clobbers_of(const Arch *arch, LLVMValueRef assembly)
{
    size_t length;
    const char *at = LLVMGetInlineAsmConstraintString(assembly, &length);
    WideSet set = 0;
    for (const char *end = at + length; (at = memmem(at, (size_t)(end - at), "~{", 2));) {
        RegisterName name = {0};
        at += 2;
        for (size_t i = 0; i + 1 < sizeof name.text && at < end && *at != '}'; i++)
            name.text[i] = (char)tolower((unsigned char)*at++);
        set |= tj_gen_register_bit(arch->register_named(name.text));
    }
    return set;
}

static WideSet declared_clobbers(const Arch *arch, LLVMValueRef function)
{
    WideSet set = 0;
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
            if (LLVMIsACallInst(i) && LLVMIsAInlineAsm(LLVMGetCalledValue(i)))
                set |= clobbers_of(arch, LLVMGetCalledValue(i));
    return set & ~tj_gen_register_bit(arch->stack_pointer);
}

static void add_operands(Subject *s, LLVMTypeRef type, uint8_t *count)
{
    Type part = TY_VOID;
    unsigned num_parts = tj_gen_parts_of(s->boundary, type, &part);
    s->by_address |= !num_parts || s->num_inputs + s->num_results + num_parts > MAX_OPERANDS;
    for (; num_parts && !s->by_address; num_parts--, ++*count)
        s->types[s->num_inputs + s->num_results] = (uint8_t)part;
    if (!s->by_address && tj_type_is_wide(part) && tj_type_bits(part) > tj_type_bits(s->widest))
        s->widest = (uint8_t)part;
}

void tj_gen_make_by_address(Subject *s)
{
    s->by_address = true;
    s->effects |= EFFECT_READS | (s->num_returned ? EFFECT_WRITES : 0);
    s->num_inputs = (uint8_t)(s->num_arguments + s->num_returned);
    s->num_results = 0;
    memset(s->types, TY_I64, s->num_inputs);
}

void tj_gen_inspect_subject(Subject *s, LLVMValueRef function, const Arch *arch, Boundary boundary)
{
    s->boundary = boundary;
    s->widest = TY_V128;
    unsigned num_params = 0;
    for (unsigned i = 0; i < s->num_arguments; i++)
        num_params += s->descriptor_words[i] ? s->descriptor_words[i] : 1;
    if (!function || LLVMCountParams(function) != num_params) {
        s->error = "lowering removed the function, or changed the number of its arguments";
        return;
    }
    s->effects = effects_of(function);
    s->declared_clobbers = declared_clobbers(arch, function);
    bool has_pointer = false;
    for (unsigned i = 0; i < s->num_arguments; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
        if (!has_pointer && LLVMGetTypeKind(type) == LLVMPointerTypeKind) {
            has_pointer = true;
            s->base_input = s->num_inputs;
        }
        if ((int)i == s->accumulator)
            s->accumulator_input = s->num_inputs;
        if (tj_gen_number_of_argument(s, i) == NO_ARGUMENT)
            add_operands(s, type, &s->num_inputs);
    }
    for (unsigned i = 0; i < 2 && s->is_reference && tj_gen_has_numbers(s); i++)
        add_operands(s, LLVMInt64TypeInContext(LLVMGetTypeContext(LLVMTypeOf(function))),
                     &s->num_inputs);
    LLVMTypeRef returned = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    for (unsigned i = 0; i < s->num_returned && !s->is_branch; i++)
        add_operands(s, s->num_returned > 1 ? LLVMStructGetTypeAtIndex(returned, i) : returned,
                     &s->num_results);
    if (s->by_address)
        tj_gen_make_by_address(s);
}
