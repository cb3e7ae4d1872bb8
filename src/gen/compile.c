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

#define INITIALISE_TARGET(Name)                                                                    \
    LLVMInitialize##Name##TargetInfo(), LLVMInitialize##Name##Target(),                            \
        LLVMInitialize##Name##TargetMC(), LLVMInitialize##Name##AsmPrinter(),                      \
        LLVMInitialize##Name##AsmParser(), LLVMInitialize##Name##Disassembler()

static bool open_tools(Compiler *c)
{
    INITIALISE_TARGET(X86);
    INITIALISE_TARGET(AArch64);
    const Arch *arch = c->arch;
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(arch->triple, &target, NULL) ||
        cs_open((cs_arch)arch->capstone_arch, (cs_mode)arch->capstone_mode, &c->capstone)) {
        tj_buffer_print(&c->error, "LLVM or Capstone lacks the target %s", arch->triple);
        return false;
    }
    c->machine = LLVMCreateTargetMachine(target, arch->triple, "generic", arch->features,
                                         LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
    c->decoder = tj_decoder_create(arch->triple, arch->features, arch->register_named);
    return true;
}

bool tj_compiler_open(Compiler *c, CpuLevel level, MlirModule module)
{
    *c = (Compiler){.arch = tj_gen_arch(level), .context = LLVMContextCreate()};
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
        cs_close(&c->capstone);
        LLVMDisposeTargetMachine(c->machine);
    }
    LLVMContextDispose(c->context);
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
    /* An inline trial is not simplified further, lest LLVM make too much of its sample numbers. */
    run_passes(c, module,
               trials[0]->is_kernel ? "always-inline,globaldce,default<O3>"
                                    : "always-inline,globaldce");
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
