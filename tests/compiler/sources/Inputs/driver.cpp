// Gives one program to the library as text, as bytecode or in MLIR's memory, with no generator.
//
//   driver run SOURCE FILE ENTRY LEVEL   runs it; the status is 3 if it does not compile
//   driver time FILE                     prints how long each source takes
//   driver judge                         for each program on standard input, between zero bytes, a
//                                        line with each source's error or `ok`, between tabs
#include <tjit_mlir.h>

#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/CAPI/IR.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/InitAllDialects.h>
#include <mlir/Parser/Parser.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <sys/wait.h>
#include <unistd.h>

static tjit_context *context;
static tjit_builder *builder;

struct Program {
    std::string text, bytecode;
    mlir::OwningOpRef<mlir::ModuleOp> module;
};

// MLIR does not verify it, so that the library meets its faults.
static bool load(mlir::MLIRContext &mlir, Program &program)
{
    program.module =
        mlir::parseSourceString<mlir::ModuleOp>(program.text, mlir::ParserConfig(&mlir, false));
    llvm::raw_string_ostream stream(program.bytecode);
    return program.module && succeeded(mlir::writeBytecodeToFile(*program.module, stream));
}

static tjit_compile_options dumping(tjit_compile_options options, tjit_dump kind, std::string &to)
{
    options.dumps = kind;
    options.user = &to;
    options.dump = [](void *user, tjit_dump, const void *bytes, size_t size_bytes) {
        static_cast<std::string *>(user)->append(static_cast<const char *>(bytes), size_bytes);
    };
    return options;
}

// Dumps the module as text, saves what that compiles to, and loads it.
static void compile_the_long_way(const Program &program, const tjit_compile_options &options,
                                 tjit_module **out)
{
    std::string text, saved;
    tjit_compile_options first = dumping(options, TJIT_DUMP_MLIR, text);
    tjit_compile_options second = dumping(options, TJIT_DUMP_SAVED, saved);
    if (tjit_compile_mlir(context, wrap(*program.module), &first, out))
        return;
    tjit_module_free(*out);
    if (tjit_compile(context, text.data(), text.size(), &second, out))
        return;
    tjit_module_free(*out);
    tjit_load(context, saved.data(), saved.size(), &options, out);
}

// Gives the error, or nothing.
static std::string compile(const Program &program, const std::string &source,
                           const tjit_compile_options &options, tjit_module **out)
{
    if (source == "one call") {
        tjit_compile_mlir(context, wrap(*program.module), &options, out);
    } else if (source == "dumped") {
        compile_the_long_way(program, options, out);
    } else if (source != "memory") {
        const std::string &bytes = source == "text" ? program.text : program.bytecode;
        tjit_compile(context, bytes.data(), bytes.size(), &options, out);
    } else {
        tjit_builder_reset(builder);
        tjit_build_mlir(context, builder, wrap(*program.module), nullptr);
        tjit_builder_compile(builder, &options, out);
    }
    return *out ? "" : tjit_context_error(context)->message;
}

static int run(mlir::MLIRContext &mlir, char **arguments)
{
    std::ifstream file(arguments[1]);
    Program program{std::string(std::istreambuf_iterator<char>(file), {}), "", nullptr};
    if (arguments[0] != std::string("text") && !load(mlir, program))
        return 2;
    tjit_compile_options options{};
    options.size = sizeof options;
    options.entry = arguments[2];
    options.level = static_cast<tjit_level>(TJIT_O0 + *arguments[3] - '0');
    tjit_module *module;
    std::string error = compile(program, arguments[0], options, &module);
    tjit_packed_function entry;
    if (!module || tjit_module_lookup_packed(module, context, options.entry, &entry)) {
        std::cerr << error << '\n';
        return 3;
    }
    uint64_t result[8] = {};
    void *address = result;
    tjit_module_initialize(module);
    entry(&address);
    std::printf("%llx\n", static_cast<unsigned long long>(*result));
    tjit_module_free(module);
    return 0;
}

// The best of some rounds from each source to code, in microseconds, and of reading alone.
static int time_sources(mlir::MLIRContext &mlir, const char *path)
{
    std::ifstream file(path);
    Program program{std::string(std::istreambuf_iterator<char>(file), {}), "", nullptr};
    if (!load(mlir, program))
        return 2;
    for (tjit_level level : {TJIT_O0, TJIT_O1}) {
        for (const char *source : {"text", "bytecode", "memory", "one call"}) {
            double whole = 1e18, reading = 1e18;
            for (int round = 0; round < 15; round++) {
                tjit_compile_options options{};
                options.size = sizeof options;
                options.level = level;
                tjit_module *module;
                auto start = std::chrono::steady_clock::now();
                compile(program, source, options, &module);
                double spent = std::chrono::duration<double, std::micro>(
                                   std::chrono::steady_clock::now() - start)
                                   .count();
                if (!module)
                    return 3;
                whole = std::min(whole, spent);
                reading = std::min(reading, spent - tjit_module_stats(module)->compile_ns / 1e3);
                tjit_module_free(module);
            }
            std::printf("-O%d %-8s to code %8.0f us, of which reading %8.0f us\n", level - TJIT_O0,
                        source, whole, reading);
        }
    }
    return 0;
}

// In a process of its own, since MLIR may crash on what it has not verified.
static void judge_one(mlir::MLIRContext &mlir, Program &program)
{
    if (!load(mlir, program))
        return;
    tjit_compile_options options{};
    options.size = sizeof options;
    options.flags = TJIT_COMPILE_ONLY;
    for (const char *source : {"text", "bytecode", "memory", "dumped"}) {
        tjit_module *module;
        std::string error = compile(program, source, options, &module);
        std::replace_if(error.begin(), error.end(), [](char c) { return c < ' '; }, ' ');
        std::cout << (module ? "ok" : error) << '\t' << std::flush;
    }
}

static int judge(mlir::MLIRContext &mlir)
{
    mlir.loadAllAvailableDialects();
    mlir.getDiagEngine().registerHandler([](mlir::Diagnostic &) {});
    for (Program program; std::getline(std::cin, program.text, '\0');) {
        if (fork() == 0) {
            judge_one(mlir, program);
            _exit(0);
        }
        wait(nullptr);
        std::cout << '\n' << std::flush; // or the next child would print it again
    }
    return 0;
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
    mlir::DialectRegistry registry;
    mlir::registerAllDialects(registry);
    mlir::MLIRContext mlir(registry, mlir::MLIRContext::Threading::DISABLED);
    tjit_context_options options{};
    options.size = sizeof options;
    options.store = "/nonexistent";
    if (tjit_context_create(&options, &context))
        return 2;
    tjit_builder_create(context, &builder);
    return argc == 6 ? run(mlir, argv + 2) : argc == 3 ? time_sources(mlir, argv[2]) : judge(mlir);
}
