/* A run keeps no table of lines. After a fault the program is compiled again with one, which gives
 * the same code. The program may well have ruined the heap, so that is done by a new run of the
 * command, whose standard input is a file of:  Fault | the input's name | its text | padding
 * A very large text is left out, and is read from its own file again. */
#include "cli/fault.h"

#include "base/system.h"
#include "cli/fault_site.h"
#include "target/host.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#else
#define __libc_single_threaded 0 /* it may have threads */
#endif
#if !__GLIBC_PREREQ(2, 34) /* fork() takes locks, which the faulting code may hold */
#define _Fork() ((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0))
#endif

enum {
    HANDLER_STACK_BYTES = 8 << 20,
    NEAR_STACK_POINTER_BYTES = 128 << 10,
    PATIENCE_SECONDS = 60,
    MAX_PASSED_BYTES = 64 << 20,
};

static const char reporter_name[] = "mlir-tjit: fault report"; /* its argv[0] */
static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

typedef struct Fault {
    char what[64];
    FaultSite site;
    size_t code_bytes, name_bytes, text_bytes;
} Fault;

static struct {
    char **argv;
    int num_flags;   /* with the command's name; what follows is the program's */
    char *last_flag; /* whose place the program's own argv[0] may take */
    Input *input;
    Recompile *recompile;
    CodeRange code;
    uintptr_t stack_top;
    _Atomic pid_t faulting_thread;
    sigjmp_buf recovery; /* from a fault in the handler */
    const siginfo_t *info;
    const ucontext_t *context;
    Fault fault;
} watch;

/* ---- In a process of its own, whose standard output is the command's standard error ---- */

static noreturn void give_up(void)
{
    _exit(EXIT_FAILURE);
}

static const tjit_code_place *find_place(const tjit_module *twin, const FaultSite *site)
{
    const char *code = tjit_module_code(twin);
    const tjit_code_place *place = tjit_module_locate(twin, code + site->at);
    if (place && !place->function) /* a kernel, which stands for the op that calls it */
        return site->caller == NO_SITE ? NULL : tjit_module_locate(twin, code + site->caller);
    return place;
}

static void report_at(const tjit_code_place *place, const char *message)
{
    const Input *input = watch.input;
    const tjit_location *location = &place->location;
    tjit_diagnostic diagnostic = {.message = message,
                                  .file = input->name,
                                  .place = tjit_locate(input->text, input->length, place->offset),
                                  .location = *location};
    if (!diagnostic.place.line && location->file) { /* bytecode */
        diagnostic.file = location->file;
        diagnostic.place = (tjit_place){.line = location->line, .column = location->column};
    }
    report(&diagnostic);
}

static noreturn void explain(const Fault *fault)
{
    atexit(give_up); /* before any handler of the program's */
    const tjit_module *twin = watch.recompile(TJIT_COMPILE_ONLY | TJIT_COMPILE_PLACES);
    const tjit_code_place *place = find_place(twin, &fault->site);
    if (tjit_module_stats(twin)->code_bytes != fault->code_bytes || !place || !place->function)
        give_up();
    char message[1024];
    const char *how = fault->site.is_in_host ? "in a call from" : "in";
    if (place->inlined)
        snprintf(message, sizeof message, "%s %s '@%s', inlined into '@%s'", fault->what, how,
                 place->inlined, place->function);
    else
        snprintf(message, sizeof message, "%s %s '@%s'", fault->what, how, place->function);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    report_at(place, message);
    _exit(EXIT_SUCCESS);
}

static noreturn void explain_from_input(void)
{
    off_t size_bytes = lseek(STDIN_FILENO, 0, SEEK_END);
    Fault *fault = mmap(NULL, (size_t)size_bytes, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    if (fault == MAP_FAILED)
        give_up();
    char *name = (char *)(fault + 1);
    *watch.input = fault->text_bytes
                       ? (Input){name, name + fault->name_bytes, .length = fault->text_bytes}
                       : map_input(name, false);
    explain(fault);
}

static void explain_in_new_run(void)
{
    const Input *input = watch.input;
    Fault *fault = &watch.fault;
    char path[PATH_MAX] = {0};
    fault->name_bytes = strlen(input->name) + 1;
    fault->text_bytes =
        input->is_named_file && input->length > MAX_PASSED_BYTES ? 0 : input->length;
    watch.argv[watch.num_flags - 1] = watch.last_flag;
    watch.argv[0] = (char *)reporter_name;
    watch.argv[watch.num_flags] = NULL;
    int file = memfd_create("tjit-fault", 0);
    if (write_all(file, (const char *)fault, sizeof *fault) &&
        write_all(file, input->name, fault->name_bytes) &&
        (!fault->text_bytes || write_all(file, input->text, input->length + TJIT_TEXT_PADDING)) &&
        dup2(file, STDIN_FILENO) >= 0 && readlink("/proc/self/exe", path, sizeof path - 1) > 0)
        execv(path, watch.argv);
}

/* For where the command cannot be started again, as under an emulator. */
static void explain_in_place(void)
{
    explain(&watch.fault);
}

/* ---- In the handler ---- */

static bool succeeds_in_child(void (*work)(void))
{
    pid_t child = _Fork();
    if (!child) {
        watch.faulting_thread = -1;
        signal(SIGALRM, SIG_DFL);
        alarm(PATIENCE_SECONDS); /* a thread that is gone may hold a lock */
        if (dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 &&
            dup2(open("/dev/null", O_WRONLY), STDERR_FILENO) >= 0)
            work();
        give_up();
    }
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static bool is_stack_overflow(uintptr_t address, const ucontext_t *context)
{
    uintptr_t top = tj_host_stack_pointer(context);
    return address < watch.stack_top &&
           (address < top ? top - address : address - top) < NEAR_STACK_POINTER_BYTES;
}

static const char *name_fault(const siginfo_t *info, const ucontext_t *context)
{
    switch (info->si_signo) {
    case SIGABRT: return "abort";
    case SIGILL:
    case SIGTRAP: return "trap or illegal instruction";
    case SIGFPE:
        return info->si_code == FPE_INTDIV ? "division by zero or overflow" : "arithmetic fault";
    default:
        if (info->si_code <= 0 || info->si_code == SI_KERNEL) /* the address is not known */
            return "bad memory access";
        return is_stack_overflow((uintptr_t)info->si_addr, context) ? "stack overflow" : NULL;
    }
}

static void find_site(void)
{
    find_fault_site(&watch.fault.site, watch.code, watch.info, watch.context);
}

static void report_fault(void)
{
    Fault *fault = &watch.fault;
    const char *name = name_fault(watch.info, watch.context);
    if (name)
        snprintf(fault->what, sizeof fault->what, "%s", name);
    else
        snprintf(fault->what, sizeof fault->what, "bad memory access at 0x%zx",
                 (size_t)watch.info->si_addr);
    signal(SIGCHLD, SIG_DFL);
    if (fault->site.at != NO_SITE &&
        (succeeds_in_child(explain_in_new_run) || succeeds_in_child(explain_in_place)))
        return;
    char line[sizeof fault->what + 32];
    int length = snprintf(line, sizeof line, "mlir-tjit: error: %s\n", fault->what);
    write_all(STDERR_FILENO, line, (size_t)length);
}

/* Another thread may hold any stream's lock for good. */
static void flush_output(void)
{
    fflush_unlocked(stdout);
    fflush_unlocked(stderr);
    if (__libc_single_threaded)
        fflush(NULL);
}

/* No step is sure to be safe after a fault, so one that faults too is only cut short. */
static void attempt(void (*step)(void))
{
    if (!sigsetjmp(watch.recovery, true))
        step();
}

/* The thread that faulted first decides how the process ends. */
static void wait_if_faulting(void)
{
    while (watch.faulting_thread > 0)
        pause();
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    pid_t first = 0;
    if (!atomic_compare_exchange_strong(&watch.faulting_thread, &first, tj_gettid())) {
        if (first == tj_gettid())
            siglongjmp(watch.recovery, 1);
        wait_if_faulting();
        give_up();
    }
    watch.info = info;
    watch.context = context;
    watch.fault = (Fault){.site = {NO_SITE, NO_SITE, false}, .code_bytes = watch.code.size_bytes};
    attempt(flush_output);
    if (info->si_code > 0 || info->si_pid == getpid()) { /* not sent from outside */
        attempt(find_site);
        attempt(report_fault);
    }
    /* It arrives once the handler has returned, so a core file shows the fault itself. */
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_BLOCK, &only, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(number, SIG_DFL);
    raise(number);
}

void prepare_fault_reports(char **argv, Input *input, Recompile *recompile)
{
    watch.argv = argv;
    watch.input = input;
    watch.recompile = recompile;
    while (argv[watch.num_flags] && strcmp(argv[watch.num_flags], "--") != 0)
        watch.last_flag = argv[watch.num_flags++];
    if (argv[0] && strcmp(argv[0], reporter_name) == 0)
        explain_from_input();
}

void watch_for_faults(const tjit_module *module)
{
    watch.code =
        (CodeRange){(uintptr_t)tjit_module_code(module), tjit_module_stats(module)->code_bytes};
    watch.stack_top = (uintptr_t)__builtin_frame_address(0);
    stack_t stack = {.ss_sp = mmap(NULL, HANDLER_STACK_BYTES, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0),
                     .ss_size = HANDLER_STACK_BYTES};
    if (stack.ss_sp != MAP_FAILED)
        sigaltstack(&stack, NULL);
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaddset(&action.sa_mask, SIGPIPE);
    for (size_t i = 0; i < sizeof fault_signals / sizeof *fault_signals; i++) {
        struct sigaction before;
        sigaction(fault_signals[i], &action, &before);
        if (before.sa_handler != SIG_DFL) /* a library's, or a sanitizer's */
            sigaction(fault_signals[i], &before, NULL);
    }
    atexit(wait_if_faulting);
}
