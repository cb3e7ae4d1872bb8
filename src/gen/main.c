/* mlir-tjit-gen: the command line of the template generator. */
#include "gen/library.h"
#include "gen/listing.h"
#include "store/cpu.h"

#include <getopt.h>
#include <stdio.h>
#include <sys/utsname.h>

static const char usage[] =
    "Usage: mlir-tjit-gen [--cpu=LEVEL] FILE... -o PACK   make a pack\n"
    "       mlir-tjit-gen [--cpu=LEVEL] [FILE...] --list  list the keys\n"
    "       mlir-tjit-gen [--cpu=LEVEL] [FILE...] --show KEY\n"
    "                                                     show a template's code and holes\n"
    "\n"
    "FILE is a templates file or a pack; without one, the built-in library is meant.\n"
    "--reference compiles every function as a kernel, to test inline templates against.\n"
    "KEY may be a shell pattern. LEVEL is x86_64, x86_64-v3 or aarch64; the default is this "
    "CPU's.\n";

static const struct option options[] = {
    {"cpu", required_argument, NULL, 'c'},    {"help", no_argument, NULL, 'h'},
    {"list", no_argument, NULL, 'l'},         {"listing", required_argument, NULL, 'L'},
    {"output", required_argument, NULL, 'o'}, {"reference", no_argument, NULL, 'r'},
    {"show", required_argument, NULL, 's'},   {0},
};

static CpuLevel host_level(void)
{
    struct utsname host;
    const Cpu *cpu = uname(&host) == 0 ? tj_cpu(host.machine, NULL) : NULL;
    return cpu ? cpu->level : CPU_X86_64;
}

int main(int argc, char **argv)
{
    LibraryInputs inputs = {.level = host_level()};
    const char *output = NULL;
    const char *pattern = NULL;
    bool lists = false;
    for (int option; (option = getopt_long(argc, argv, "ho:", options, NULL)) != -1;) {
        switch (option) {
        case 'c':
            inputs.level = tj_cpu_level_named(optarg);
            if (inputs.level == NUM_CPU_LEVELS)
                return tj_gen_complain("'%s' is not x86_64, x86_64-v3 or aarch64", optarg);
            break;
        case 'h': return fputs(usage, stdout) < 0;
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
    if (lists || pattern)
        return tj_gen_describe_library(&inputs, pattern);
    if (output)
        return tj_gen_write_library(&inputs, output);
    (void)fputs(usage, stderr);
    return 1;
}
