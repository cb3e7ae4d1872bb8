/* Drives LLVM: simplifies the subjects once, then turns each batch of trials into one object. */
#include "gen/compile.h"

#include "gen/object.h"
#include "gen/wrap.h"

#include <capstone/capstone.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <mlir-c/Target/LLVMIR.h>
#include <string.h>

static void note_error(Compiler *c, const char *message)
{
    if (!c->error.size)
        tj_buffer_print(&c->error, "LLVM: %s", message);
}

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *compiler)
{
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    char *message = LLVMGetDiagInfoDescription(info);
    note_error(compiler, message);
    LLVMDisposeMessage(message);
}

static void run_passes(Compiler *c, LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, true);
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMErrorRef error = LLVMRunPasses(module, passes, c->machine, options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        note_error(c, message);
        LLVMDisposeErrorMessage(message);
    }
    LLVMDisposePassBuilderOptions(options);
}

static void add_features(Compiler *c, const char *names)
{
    for (; *names; names += *names == ' ') {
        int length = (int)strcspn(names, " ");
        tj_buffer_print(&c->features, ",+%.*s", length, names);
        names += length;
    }
}

static unsigned all_features(const Compiler *c)
{
    return c->own_features | c->scalable.needed | c->scalable.offered;
}

static bool open_tools(Compiler *c)
{
    const Arch *arch = c->arch;
    arch->initialize_llvm();
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(arch->triple, &target, NULL) ||
        !tj_gen_open_capstone(arch, &c->capstone)) {
        tj_buffer_print(&c->error, "LLVM or Capstone lacks the target %s", arch->triple);
        return false;
    }
    tj_buffer_print(&c->features, "%s", arch->features);
    add_features(c, c->cpu->features);
    for (unsigned left = all_features(c); left; left &= left - 1) {
        const Feature *feature = tj_lowest_feature(arch->target->cpus, left);
        add_features(c, feature->name);
        add_features(c, feature->companions ? feature->companions : "");
    }
    c->is_widest = all_features(c) & arch->widest_features;
    c->machine = LLVMCreateTargetMachine(target, arch->triple, "generic", c->features.at,
                                         LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
    c->decoder =
        tj_decoder_create(arch->triple, c->features.at, arch->register_named, arch->is_wide);
    if (arch->streaming_features && !c->scalable.needed)
        c->streaming_decoder = tj_decoder_create(arch->triple, arch->streaming_features,
                                                 arch->register_named, arch->is_wide);
    return true;
}

static void set_streaming_mode(const Compiler *c, LLVMModuleRef module)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        if (c->scalable.mode && !LLVMIsDeclaration(f))
            LLVMAddTargetDependentFunctionAttr(f, c->scalable.mode, "");
}

bool tj_compiler_open(Compiler *c, const GenerateOptions *options, MlirModule module,
                      unsigned features)
{
    *c = (Compiler){.cpu = options->cpu,
                    .arch = tj_gen_arch(options->cpu->target),
                    .scalable = options->scalable,
                    .own_features = features,
                    .context = LLVMContextCreate()};
    LLVMContextSetDiagnosticHandler(c->context, on_diagnostic, c);
    if (!open_tools(c))
        return false;
    c->subjects = mlirTranslateModuleToLLVMIR(mlirModuleGetOperation(module), c->context);
    if (!c->subjects) {
        tj_buffer_print(&c->error, "MLIR cannot translate it to LLVM IR");
        return false;
    }
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(c->machine);
    LLVMSetTarget(c->subjects, c->arch->triple);
    LLVMSetModuleDataLayout(c->subjects, layout);
    LLVMDisposeTargetData(layout);
    for (LLVMValueRef f = LLVMGetFirstFunction(c->subjects); f; f = LLVMGetNextFunction(f))
        if (!LLVMIsDeclaration(f))
            tj_gen_add_attribute(f, "alwaysinline");
    set_streaming_mode(c, c->subjects);
    run_passes(c, c->subjects,
               "always-inline,inferattrs,"
               "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg),"
               "cgscc(function-attrs)");
    return !c->error.size;
}

void tj_compiler_close(Compiler *c)
{
    if (c->machine) {
        tj_decoder_free(c->decoder);
        tj_decoder_free(c->streaming_decoder);
        cs_close(&c->capstone);
        LLVMDisposeTargetMachine(c->machine);
    }
    LLVMContextDispose(c->context);
    tj_buffer_free(&c->features);
    tj_buffer_free(&c->error);
}

/* What survives inlining gets a section of its own, so that a relocation shows each use of it. */
static void hide_definitions(LLVMModuleRef module)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        if (LLVMIsDeclaration(f))
            continue;
        LLVMSetLinkage(f, LLVMInternalLinkage);
        LLVMSetSection(f, ".text.helpers");
    }
    Buffer name = {0};
    unsigned count = 0;
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g)) {
        if (LLVMIsDeclaration(g))
            continue;
        name.size = 0;
        tj_buffer_print(&name, "%s.tjit.%u", LLVMIsGlobalConstant(g) ? ".rodata" : ".data",
                        count++);
        LLVMSetLinkage(g, LLVMInternalLinkage);
        LLVMSetSection(g, name.at);
    }
    tj_buffer_free(&name);
}

void tj_compile_trials(Compiler *c, Buffer *queue)
{
    Trial **trials = BUFFER_ITEMS(*queue, Trial *);
    unsigned count = BUFFER_COUNT(*queue, Trial *);
    if (!count)
        return;
    LLVMModuleRef module = LLVMCloneModule(c->subjects);
    hide_definitions(module);
    for (unsigned i = 0; i < count; i++)
        tj_gen_wrap(c->arch, module, trials[i], i);
    set_streaming_mode(c, module);
    /* An inline trial is not simplified further, lest LLVM make too much of its sample numbers. */
    Buffer passes = {0};
    tj_buffer_print(&passes, "always-inline,globaldce");
    if (trials[0]->is_kernel)
        tj_buffer_print(&passes, ",default<O3>");
    run_passes(c, module, passes.at);
    tj_buffer_free(&passes);
    char *message = NULL;
    LLVMMemoryBufferRef object = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(c->machine, module, LLVMObjectFile, &message, &object))
        note_error(c, message);
    if (c->error.size)
        for (unsigned i = 0; i < count; i++)
            trials[i]->draft.error = c->error.at;
    else
        tj_gen_read_object(c->arch, LLVMGetBufferStart(object), trials);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(object);
    LLVMDisposeModule(module);
    queue->size = 0;
}

static bool knows_every_instruction(const Decoder *decoder, const Template *t)
{
    Instruction instruction;
    for (unsigned at = 0; at < t->code_bytes; at += instruction.size_bytes)
        if (!tj_decode(decoder, tj_template_code(t), t->code_bytes, at, &instruction))
            return false;
    return true;
}

static bool uses_feature(const Compiler *c, const Template *t, unsigned feature)
{
    Buffer others = {0};
    tj_buffer_print(&others, "%s,-%s", c->features.at,
                    tj_feature_name(c->arch->target->cpus, feature));
    Decoder *decoder =
        tj_decoder_create(c->arch->triple, others.at, c->arch->register_named, c->arch->is_wide);
    bool is_used = !knows_every_instruction(decoder, t);
    tj_decoder_free(decoder);
    tj_buffer_free(&others);
    return is_used;
}

static unsigned features_of_code(const Compiler *c, const Template *t)
{
    const uint8_t *code = tj_template_code(t);
    unsigned features = 0;
    Instruction instruction;
    for (unsigned at = 0; c->arch->features_of && at < t->code_bytes &&
                          tj_decode(c->decoder, code, t->code_bytes, at, &instruction);
         at += instruction.size_bytes)
        features |= c->arch->features_of(instruction.opcode_name, code + at);
    return features;
}

void tj_compiler_note_needs(const Compiler *c, Template *first)
{
    for (Template *t = first; t; t = (Template *)tj_template_next(t)) {
        if (c->scalable.needed)
            t->mode = TEMPLATE_OWN_MODE;
        else if (c->streaming_decoder && t->kind == TEMPLATE_INLINE &&
                 knows_every_instruction(c->streaming_decoder, t))
            t->mode = TEMPLATE_ANY_MODE;
        t->features = (uint16_t)(c->own_features | c->scalable.needed | features_of_code(c, t));
        for (unsigned left = c->scalable.offered; left; left &= left - 1)
            if (uses_feature(c, t, left & -left))
                t->features |= (uint16_t)(left & -left);
    }
}
