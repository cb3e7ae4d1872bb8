/* The peer: stock MLIR and LLVM in one process, timed by phase.
 *
 *   mlir-peer TARGET[:CPU] LEVEL REPEAT PIPELINE INPUT.mlir OUTPUT.o [OUTPUT.bc]
 *
 * It prints each phase's fastest time as JSON. Level 0 is LLVM's real fast path, with no passes and
 * the back end at None. What a long-lived host would do once is not timed: loading dialects, and
 * making the pass manager and target machine. Nothing is verified after parsing. */
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <mlir-c/IR.h>
#include <mlir-c/Pass.h>
#include <mlir-c/RegisterEverything.h>
#include <mlir-c/Target/LLVMIR.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef enum Phase { PARSE, LOWER, TRANSLATE, OPTIMIZE, GENERATE, NUM_PHASES } Phase;

typedef struct Peer {
    MlirContext context;
    MlirPassManager lowering; /* null when the input needs none */
    LLVMTargetMachineRef machine;
    LLVMCodeGenOptLevel level; /* numbered as -O is */
    double started_us, fastest_us[NUM_PHASES];
} Peer;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "mlir-peer: error: cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void end_phase(Peer *peer, Phase phase)
{
    double elapsed_us = now_us() - peer->started_us;
    if (!peer->fastest_us[phase] || elapsed_us < peer->fastest_us[phase])
        peer->fastest_us[phase] = elapsed_us;
    peer->started_us = now_us();
}

static void print_error(MlirStringRef text, void *user)
{
    (void)user;
    fwrite(text.data, 1, text.length, stderr);
}

static void set_up_mlir(Peer *peer, const char *pipeline)
{
    MlirDialectRegistry registry = mlirDialectRegistryCreate();
    mlirRegisterAllDialects(registry);
    mlirRegisterAllPasses();
    peer->context = mlirContextCreateWithRegistry(registry, false);
    mlirRegisterAllLLVMTranslations(peer->context);
    static const char *const dialects[] = {"affine", "arith", "cf",     "dlti", "func",  "linalg",
                                           "llvm",   "math",  "memref", "scf",  "vector"};
    for (size_t i = 0; i < sizeof dialects / sizeof dialects[0]; i++)
        mlirContextGetOrLoadDialect(peer->context, mlirStringRefCreateFromCString(dialects[i]));
    if (!*pipeline)
        return;
    peer->lowering = mlirPassManagerCreate(peer->context);
    mlirPassManagerEnableVerifier(peer->lowering, false);
    require(mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
                mlirPassManagerGetAsOpPassManager(peer->lowering),
                mlirStringRefCreateFromCString(pipeline), print_error, NULL)),
            "parse the pipeline");
}

/* With no CPU named, it is the host's for its own architecture, as mlir-runner takes. */
static void set_up_llvm(Peer *peer, const char *architecture, const char *cpu)
{
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    char triple[64];
    char *error;
    LLVMTargetRef target;
    snprintf(triple, sizeof triple, "%s-unknown-linux-gnu", architecture);
    require(!LLVMGetTargetFromTriple(triple, &target, &error), "find the target");
    bool is_host =
        !*cpu && strncmp(LLVMGetDefaultTargetTriple(), architecture, strlen(architecture)) == 0;
    const char *features = "";
    if (strcmp(architecture, "riscv64") == 0) { /* LLVM has no names for these levels */
        features = strcmp(cpu, "rv64gcb") == 0 ? "+m,+a,+f,+d,+c,+b" : "+m,+a,+f,+d,+c";
        cpu = "";
    }
    peer->machine = LLVMCreateTargetMachine(target, triple, is_host ? LLVMGetHostCPUName() : cpu,
                                            is_host ? LLVMGetHostCPUFeatures() : features,
                                            peer->level, LLVMRelocPIC, LLVMCodeModelSmall);
}

static LLVMModuleRef translate(Peer *peer, LLVMContextRef context, MlirStringRef text)
{
    peer->started_us = now_us();
    MlirModule module = mlirModuleCreateParse(peer->context, text);
    require(!mlirModuleIsNull(module), "parse the input");
    end_phase(peer, PARSE);
    MlirOperation top = mlirModuleGetOperation(module);
    if (!mlirPassManagerIsNull(peer->lowering)) {
        require(mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(peer->lowering, top)), "lower");
        end_phase(peer, LOWER);
    }
    LLVMModuleRef translated = mlirTranslateModuleToLLVMIR(top, context);
    require(translated, "translate to LLVM IR");
    end_phase(peer, TRANSLATE);
    mlirModuleDestroy(module);
    LLVMSetTarget(translated, LLVMGetTargetMachineTriple(peer->machine));
    LLVMSetModuleDataLayout(translated, LLVMCreateTargetDataLayout(peer->machine));
    return translated;
}

static LLVMMemoryBufferRef generate(Peer *peer, LLVMModuleRef module)
{
    peer->started_us = now_us();
    if (peer->level != LLVMCodeGenLevelNone) {
        char passes[32];
        snprintf(passes, sizeof passes, "default<O%d>", (int)peer->level);
        LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
        LLVMPassBuilderOptionsSetLoopVectorization(options, true);
        LLVMPassBuilderOptionsSetSLPVectorization(options, true);
        require(!LLVMRunPasses(module, passes, peer->machine, options), "optimise");
        LLVMDisposePassBuilderOptions(options);
        end_phase(peer, OPTIMIZE);
    }
    char *error;
    LLVMMemoryBufferRef object;
    require(!LLVMTargetMachineEmitToMemoryBuffer(peer->machine, module, LLVMObjectFile, &error,
                                                 &object),
            "generate code");
    end_phase(peer, GENERATE);
    return object;
}

static void save(LLVMMemoryBufferRef buffer, const char *path)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer), 1, file) == 1 &&
                fclose(file) == 0,
            "write the output");
}

int main(int argc, char **argv)
{
    require(argc == 7 || argc == 8,
            "run without TARGET[:CPU] LEVEL REPEAT PIPELINE INPUT.mlir OUTPUT.o [OUTPUT.bc]");
    long level = strtol(argv[2], NULL, 10);
    require(level >= 0 && level <= LLVMCodeGenLevelAggressive, "use a level outside 0 to 3");
    Peer peer = {.level = (LLVMCodeGenOptLevel)level};
    char *colon = strchr(argv[1], ':');
    if (colon)
        *colon = '\0';
    set_up_mlir(&peer, argv[4]);
    set_up_llvm(&peer, argv[1], colon ? colon + 1 : "");
    char *error;
    LLVMMemoryBufferRef input;
    require(!LLVMCreateMemoryBufferWithContentsOfFile(argv[5], &input, &error), "read the input");
    MlirStringRef text = mlirStringRefCreate(LLVMGetBufferStart(input), LLVMGetBufferSize(input));
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
        LLVMContextRef context = LLVMContextCreate();
        LLVMModuleRef module = translate(&peer, context, text);
        if (left == 1 && argc == 8)
            require(!LLVMWriteBitcodeToFile(module, argv[7]), "write the bitcode");
        LLVMMemoryBufferRef object = generate(&peer, module);
        if (left == 1)
            save(object, argv[6]);
        LLVMDisposeMemoryBuffer(object);
        LLVMDisposeModule(module);
        LLVMContextDispose(context);
    }
    const double *us = peer.fastest_us;
    printf("{\"parse_us\": %.2f, \"lower_us\": %.2f, \"translate_us\": %.2f, "
           "\"optimize_us\": %.2f, \"generate_us\": %.2f}\n",
           us[PARSE], us[LOWER], us[TRANSLATE], us[OPTIMIZE], us[GENERATE]);
    return EXIT_SUCCESS;
}
