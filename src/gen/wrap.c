/* Wraps a subject for compilation.
 *
 * An inline trial has no frame and saves no register, by GHC's calling convention. One piece of
 * inline assembly defines the inputs in their pinned registers; another uses them again, with the
 * results, and jumps away. All that LLVM puts between them is the template. An empty relocation
 * marks the first, which must be at the very start. */
#include "gen/wrap.h"

#include "gen/boundary.h"
#include "gen/scalable.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PINNED = 2 * NUM_REGISTERS };

typedef struct Wrapper {
    const Arch *arch;
    const Trial *trial;
    const Subject *subject;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMValueRef callee;
    char name[32];
} Wrapper;

/* Values and the registers that inline assembly finds them in. */
typedef struct Pinned {
    unsigned count;
    Register registers[MAX_PINNED];
    Type types[MAX_PINNED];
    LLVMValueRef values[MAX_PINNED];
} Pinned;

void tj_gen_add_attribute(LLVMValueRef function, const char *name)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, kind, 0));
}

static LLVMValueRef begin_function(Wrapper *w, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(w->module, w->name, type);
    tj_gen_add_attribute(function, "nounwind");
    LLVMAddTargetDependentFunctionAttr(function, "no-jump-tables", "true");
    if (w->trial->is_kernel) {
        LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "non-leaf");
        LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
    }
    LLVMPositionBuilderAtEnd(w->builder, LLVMAppendBasicBlockInContext(w->context, function, ""));
    return function;
}

static LLVMValueRef call_subject(Wrapper *w, LLVMValueRef *args)
{
    return LLVMBuildCall2(w->builder, LLVMGlobalGetValueType(w->callee), w->callee, args,
                          LLVMCountParams(w->callee), "");
}

static LLVMValueRef returned_value(Wrapper *w, LLVMValueRef call, unsigned index)
{
    return w->subject->num_returned > 1 ? LLVMBuildExtractValue(w->builder, call, index, "") : call;
}

static LLVMValueRef call_with_operands(Wrapper *w, LLVMValueRef *inputs, LLVMValueRef *results)
{
    LLVMValueRef args[MAX_OPERANDS];
    LLVMValueRef *end = inputs + w->subject->num_inputs;
    for (unsigned i = 0; i < w->subject->num_arguments; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(w->callee, i));
        int source = tj_gen_number_of_argument(w->subject, i);
        if (source == NO_ARGUMENT)
            args[i] = tj_gen_join(w->builder, w->subject->boundary, type, &inputs);
        else if (w->subject->is_reference)
            args[i] = LLVMBuildTrunc(w->builder, end[source - 2], type, "");
        else
            args[i] = LLVMConstInt(type, (uint64_t)w->trial->numbers[source], true);
    }
    LLVMValueRef call = call_subject(w, args);
    for (unsigned i = 0; i < w->subject->num_returned && !w->subject->is_branch; i++)
        tj_gen_split(w->builder, w->subject->boundary, returned_value(w, call, i), &results);
    return call;
}

static void pin(Pinned *pinned, Register reg, Type type, LLVMValueRef value)
{
    pinned->registers[pinned->count] = reg;
    pinned->types[pinned->count] = type;
    pinned->values[pinned->count++] = value;
}

static LLVMValueRef end_block_with(Wrapper *w, LLVMTypeRef type, LLVMValueRef assembly)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(w->builder));
    LLVMBasicBlockRef rest = LLVMAppendBasicBlockInContext(w->context, function, "");
    LLVMValueRef call =
        LLVMBuildCallBr(w->builder, type, assembly, rest, NULL, 0, NULL, 0, NULL, 0, "");
    LLVMPositionBuilderAtEnd(w->builder, rest);
    return call;
}

/* With a `result` type, the assembly defines the pinned registers; without, it uses them. */
static LLVMValueRef call_assembly(Wrapper *w, const char *text, Pinned *pinned, LLVMTypeRef result)
{
    Buffer constraints = {0};
    LLVMTypeRef types[MAX_PINNED];
    unsigned num_args = result ? 0 : pinned->count;
    for (unsigned i = 0; i < pinned->count; i++) {
        tj_buffer_print(&constraints, "%s{%s},", result ? "=" : "",
                        w->arch->register_name(pinned->registers[i], pinned->types[i]).text);
    }
    tj_buffer_print(&constraints, "~{memory}");
    for (unsigned i = 0; i < num_args; i++)
        types[i] = LLVMTypeOf(pinned->values[i]);
    LLVMTypeRef type = LLVMFunctionType(result ? result : LLVMVoidTypeInContext(w->context), types,
                                        num_args, false);
    LLVMValueRef assembly =
        LLVMGetInlineAsm(type, text, strlen(text), constraints.at, constraints.size, true, false,
                         LLVMInlineAsmDialectATT, false);
    tj_buffer_free(&constraints);
    if (result && w->trial->plan.is_fenced)
        return end_block_with(w, type, assembly);
    LLVMValueRef call = LLVMBuildCall2(w->builder, type, assembly, pinned->values, num_args, "");
    /* So that LLVM does not duplicate it. */
    unsigned convergent = LLVMGetEnumAttributeKindForName("convergent", strlen("convergent"));
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                             LLVMCreateEnumAttribute(w->context, convergent, 0));
    return call;
}

static void define_inputs(Wrapper *w, Pinned *live)
{
    const Plan *plan = &w->trial->plan;
    for (unsigned i = 0; i < w->subject->num_inputs; i++) {
        Type type = w->subject->types[i];
        pin(live, plan->pins[i], tj_type_is_int(type) ? TY_I64 : type, NULL);
    }
    for (unsigned reg = 0; reg < NUM_REGISTERS; reg++)
        if (plan->kept & tj_gen_register_bit(reg))
            pin(live, reg, tj_gen_register_type(w->arch, (Register)reg), NULL);
    if (!live->count)
        return;
    LLVMTypeRef types[MAX_PINNED];
    for (unsigned i = 0; i < live->count; i++)
        types[i] = tj_gen_carrier(w->context, live->types[i]);
    bool is_one = live->count == 1;
    LLVMValueRef all = call_assembly(
        w, ".reloc ., BFD_RELOC_NONE, " NEXT_SYMBOL, live,
        is_one ? types[0] : LLVMStructTypeInContext(w->context, types, live->count, 0));
    for (unsigned i = 0; i < live->count; i++)
        live->values[i] = is_one ? all : LLVMBuildExtractValue(w->builder, all, i, "");
}

static void jump_away(Wrapper *w, Pinned *live, const char *symbol, unsigned skip_bytes)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%s %s\n.skip %u", w->arch->jump, symbol, skip_bytes);
    call_assembly(w, text, live, NULL);
}

/* Returning, where `unreachable` would do, makes LLVM heed the weights and fall through. */
static void end_in_branch(Wrapper *w, LLVMValueRef function, LLVMValueRef condition, Pinned *live)
{
    LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(w->context, function, "");
    LLVMBasicBlockRef taken = LLVMAppendBasicBlockInContext(w->context, function, "");
    LLVMTypeRef weight = LLVMInt32TypeInContext(w->context);
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(w->context, "branch_weights", strlen("branch_weights")),
        LLVMValueAsMetadata(LLVMConstInt(weight, 1, false)),
        LLVMValueAsMetadata(LLVMConstInt(weight, 8, false)),
    };
    LLVMSetMetadata(LLVMBuildCondBr(w->builder, condition, taken, next),
                    LLVMGetMDKindIDInContext(w->context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(w->context, LLVMMDNodeInContext2(w->context, weights, 3)));
    LLVMPositionBuilderAtEnd(w->builder, next);
    jump_away(w, live, NEXT_SYMBOL, w->arch->far_skip_bytes);
    LLVMBuildRetVoid(w->builder);
    LLVMPositionBuilderAtEnd(w->builder, taken);
    jump_away(w, live, TAKEN_SYMBOL, 0);
    LLVMBuildRetVoid(w->builder);
}

static void wrap_inline(Wrapper *w)
{
    const Subject *s = w->subject;
    LLVMValueRef function =
        begin_function(w, LLVMFunctionType(LLVMVoidTypeInContext(w->context), NULL, 0, false));
    LLVMSetFunctionCallConv(function, LLVMGHCCallConv);
    Pinned live = {0};
    LLVMValueRef results[MAX_INLINE_OPERANDS];
    define_inputs(w, &live);
    LLVMValueRef call = call_with_operands(w, live.values, results);
    if (s->is_branch) {
        end_in_branch(w, function, call, &live);
        return;
    }
    Pinned after = {0};
    WideSet overwritten = 0;
    for (unsigned i = 0; i < s->num_results; i++) {
        Register reg = w->trial->plan.pins[s->num_inputs + i];
        overwritten |= tj_gen_register_bit(reg);
        Type type = s->types[s->num_inputs + i];
        if (type == TY_I32 && w->arch->target->extends_words)
            results[i] =
                LLVMBuildSExt(w->builder, results[i], LLVMInt64TypeInContext(w->context), "");
        pin(&after, reg, type, results[i]);
    }
    for (unsigned i = 0; i < live.count; i++)
        if (!(overwritten & tj_gen_register_bit(live.registers[i])))
            pin(&after, live.registers[i], live.types[i], live.values[i]);
    jump_away(w, &after, NEXT_SYMBOL, 0);
    LLVMBuildUnreachable(w->builder);
}

static void wrap_kernel(Wrapper *w)
{
    const Subject *s = w->subject;
    LLVMTypeRef types[MAX_OPERANDS];
    LLVMValueRef values[MAX_OPERANDS];
    for (unsigned i = 0; i < (unsigned)s->num_inputs + s->num_results; i++)
        types[i] = s->types[i] == TY_BITS || (i >= s->num_inputs && tj_type_is_int(s->types[i]))
                       ? LLVMIntTypeInContext(w->context, tj_type_bits(s->types[i]))
                       : tj_gen_carrier(w->context, s->types[i]);
    LLVMTypeRef returned =
        s->num_results ? types[s->num_inputs] : LLVMVoidTypeInContext(w->context);
    if (s->num_results > 1)
        returned =
            LLVMStructTypeInContext(w->context, types + s->num_inputs, s->num_results, false);
    LLVMGetParams(begin_function(w, LLVMFunctionType(returned, types, s->num_inputs, false)),
                  values);
    /* C has no convention for mask registers, so BITS come and go as integers. */
    for (unsigned i = 0; i < s->num_inputs; i++)
        values[i] =
            LLVMBuildBitCast(w->builder, values[i], tj_gen_carrier(w->context, s->types[i]), "");
    call_with_operands(w, values, values + s->num_inputs);
    for (unsigned i = s->num_inputs; i < (unsigned)s->num_inputs + s->num_results; i++)
        if (s->types[i] == TY_BITS)
            values[i] = LLVMBuildBitCast(w->builder, values[i], types[i], "");
    if (s->num_results > 1)
        LLVMBuildAggregateRet(w->builder, values + s->num_inputs, s->num_results);
    else if (s->num_results)
        LLVMBuildRet(w->builder, values[s->num_inputs]);
    else
        LLVMBuildRetVoid(w->builder);
}

static LLVMValueRef load_operand(Wrapper *w, LLVMTypeRef type, LLVMValueRef address)
{
    if (tj_gen_is_scalable(type))
        return tj_gen_scalable_load(w->builder, type, address);
    LLVMValueRef value = LLVMBuildLoad2(w->builder, type, address, "");
    LLVMSetAlignment(value, 1);
    return value;
}

static void store_result(Wrapper *w, LLVMValueRef value, LLVMValueRef address)
{
    if (tj_gen_is_scalable(LLVMTypeOf(value)))
        tj_gen_scalable_store(w->builder, value, address);
    else
        LLVMSetAlignment(LLVMBuildStore(w->builder, value, address), 1);
}

static void wrap_by_address(Wrapper *w)
{
    const Subject *s = w->subject;
    LLVMTypeRef types[MAX_OPERANDS];
    for (unsigned i = 0; i < s->num_inputs; i++)
        types[i] = LLVMPointerTypeInContext(w->context, 0);
    LLVMValueRef function = begin_function(
        w, LLVMFunctionType(LLVMVoidTypeInContext(w->context), types, s->num_inputs, false));
    LLVMValueRef *args = (LLVMValueRef *)tj_gen_alloc(LLVMCountParams(w->callee), sizeof *args);
    LLVMTypeRef word = LLVMInt64TypeInContext(w->context);
    for (unsigned i = 0, param = 0; i < s->num_arguments; i++) {
        unsigned num_words = s->descriptor_words[i] ? s->descriptor_words[i] : 1;
        for (unsigned j = 0; j < num_words; j++, param++) {
            LLVMValueRef index = LLVMConstInt(word, j, false);
            LLVMValueRef at =
                LLVMBuildGEP2(w->builder, word, LLVMGetParam(function, i), &index, 1, "");
            args[param] = load_operand(w, LLVMTypeOf(LLVMGetParam(w->callee, param)), at);
        }
    }
    LLVMValueRef call = call_subject(w, args);
    for (unsigned i = 0; i < s->num_returned; i++)
        store_result(w, returned_value(w, call, i), LLVMGetParam(function, s->num_arguments + i));
    LLVMBuildRetVoid(w->builder);
    free((void *)args);
}

void tj_gen_wrap(const Arch *arch, LLVMModuleRef module, const Trial *trial, unsigned index)
{
    Wrapper w = {.arch = arch, .trial = trial, .subject = trial->subject, .module = module};
    w.context = LLVMGetModuleContext(module);
    w.builder = LLVMCreateBuilderInContext(w.context);
    w.callee = LLVMGetNamedFunction(module, trial->subject->symbol);
    (void)snprintf(w.name, sizeof w.name, TRIAL_PREFIX "%u", index);
    if (!trial->is_kernel)
        wrap_inline(&w);
    else if (trial->subject->by_address)
        wrap_by_address(&w);
    else
        wrap_kernel(&w);
    LLVMDisposeBuilder(w.builder);
}
