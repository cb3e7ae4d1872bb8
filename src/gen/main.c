/* mlir-tjit-gen: the command line of the template generator. */
#include "gen/levels.h"
#include "gen/library.h"
#include "gen/listing.h"
#include "gen/serve/serve.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "Usage: mlir-tjit-gen --pack PROGRAM... -o PACK       collect what programs need\n"
    "       mlir-tjit-gen --store-info | --clear-store    describe or empty the store\n"
    "       mlir-tjit-gen [--cpu=LEVEL] FILE... -o PACK   build a library\n"
    "       mlir-tjit-gen [--cpu=LEVEL] [FILE...] --list  list the keys\n"
    "       mlir-tjit-gen [--cpu=LEVEL] [FILE...] --show KEY\n"
    "                                                     show a template's code and holes\n"
    "\n"
    "FILE is a templates file or a pack; without one, the built-in library and the store\n"
    "are meant. --store=DIR names the store. --pack takes mlir-tjit's --target, --templates,\n"
    "--load-dialect-plugin, --load-pass-plugin, --pass-pipeline and --fast-math.\n"
    "--reference compiles every function as a kernel, to test inline templates against.\n"
    "KEY may be a shell pattern. LEVEL is %s; the default is this CPU's.\n"
    "Any --cpu of mlir-tjit also names the level whose templates it uses.\n";

static int print_usage(FILE *stream)
{
    return fprintf(stream, usage, tj_gen_level_names("or"));
}

static const struct option options[] = {
    {"clear-store", no_argument, NULL, 'C'},
    {"load-dialect-plugin", required_argument, NULL, 'x'},
    {"load-pass-plugin", required_argument, NULL, 'x'},
    {"pack", optional_argument, NULL, 'p'},
    {"pass-pipeline", required_argument, NULL, 'x'},
    {"fast-math", no_argument, NULL, 'x'},
    {"store", required_argument, NULL, 'd'},
    {"store-info", no_argument, NULL, 'i'},
    {"target", required_argument, NULL, 't'},
    {"templates", required_argument, NULL, 'x'},
    {"cpu", required_argument, NULL, 'c'},
    {"help", no_argument, NULL, 'h'},
    {"list", no_argument, NULL, 'l'},
    {"listing", required_argument, NULL, 'L'},
    {"output", required_argument, NULL, 'o'},
    {"reference", no_argument, NULL, 'r'},
    {"show", required_argument, NULL, 's'},
    {0},
};

static void pass_on(PackRequest *request, const struct option *option, const char *value)
{
    Buffer flag = {0};
    tj_buffer_print(&flag, "--%s%s%s", option->name, value ? "=" : "", value ? value : "");
    tj_buffer_add(&request->flags, (const void *)&flag.at, sizeof flag.at);
}

static int run_command(int argc, char **argv)
{
    static PackRequest request;
    request.target = tj_host_target()->name;
    int command = 0;
    int row = 0;
    LibraryInputs inputs = {.cpu = tj_cpu_of_templates(tj_cpu(tj_host_target()->cpus, NULL))};
    const char *output = NULL;
    const char *pattern = NULL;
    bool lists = false;
    for (int option; (option = getopt_long(argc, argv, "ho:", options, &row)) != -1;) {
        switch (option) {
        case 'c':
            inputs.cpu = tj_gen_library_for(optarg);
            if (!inputs.cpu)
                return tj_gen_complain("'%s' is not %s", optarg, tj_gen_level_names("or"));
            break;
        case 'p':
            command = option;
            output = optarg ? optarg : output;
            break;
        case 'C':
        case 'i': command = option; break;
        case 'd': inputs.store = optarg; break;
        case 't': request.target = optarg; break;
        case 'x': pass_on(&request, &options[row], optarg); break;
        case 'h': return print_usage(stdout) < 0;
        case 'l': lists = true; break;
        case 'L': return tj_gen_listing(optarg);
        case 'o': output = optarg; break;
        case 'r': inputs.as_reference = true; break;
        case 's': pattern = optarg; break;
        default: return tj_gen_complain("see mlir-tjit-gen --help");
        }
    }
    inputs.paths = (const char *const *)argv + optind;
    inputs.num_paths = (size_t)(argc - optind);
    request.programs = inputs.paths;
    request.num_programs = inputs.num_paths;
    request.output = output;
    if (command == 'p')
        return tj_command_pack(&request);
    if (command)
        return command == 'i' ? tj_command_store_info(inputs.store)
                              : tj_command_clear_store(inputs.store);
    if (lists || pattern)
        return tj_gen_describe_library(&inputs, pattern);
    if (output)
        return tj_gen_write_library(&inputs, output);
    (void)print_usage(stderr);
    return 1;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--serve") == 0)
        return tj_serve(argc - 2, argv + 2);
    int status = run_command(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return tj_gen_complain("cannot write to standard output");
    return status;
}
