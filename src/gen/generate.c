/* Takes all of a module's subjects through each step together, so that LLVM sees few, large
 * modules: plans, then numbers, then kernels for whatever could not be inline. */
#include "gen/generate.h"

#include "gen/expand.h"
#include "gen/numbers.h"
#include "gen/plan.h"

#include <stdlib.h>
#include <string.h>

typedef struct Job {
    Subject *subject;
    unsigned features;
    PlanSearch plans;
    NumberSearch numbers;
    Trial kernel;
    Buffer templates;
} Job;

typedef struct Batch {
    Compiler compiler;
    Job *jobs, *end;
    Buffer queue;
} Batch;

static bool fail(const GenerateOptions *options, const char *key, const char *reason)
{
    if (options->on_error)
        options->on_error(options->user, key, reason);
    return false;
}

static void start(Batch *b, Job *job)
{
    Subject *s = job->subject;
    job->plans.subject = s;
    if (s->by_address || s->must_be_kernel)
        job->plans.error = "its types or attributes make it a kernel";
    else if (tj_gen_has_numbers(s) &&
             !tj_numbers_start(b->compiler.arch, s, &job->numbers, job->plans.numbers))
        job->plans.error = "the limits of its number leave too few to sample";
    else
        tj_plan_start(&b->compiler, &job->plans, &b->queue);
}

static void choose_plans(Batch *b)
{
    const Compiler *c = &b->compiler;
    Boundary boundary = {c->is_widest ? MAX_VECTOR_BYTES : c->cpu->vector_bytes,
                         c->own_features & c->arch->widest_features};
    for (Job *job = b->jobs; job != b->end; job++) {
        Subject *s = job->subject;
        if (!s->error)
            tj_gen_inspect_subject(s, LLVMGetNamedFunction(c->subjects, s->symbol), c->arch,
                                   boundary);
        if (!s->error)
            start(b, job);
    }
    while (b->queue.size) {
        tj_compile_trials(&b->compiler, &b->queue);
        for (Job *job = b->jobs; job != b->end; job++)
            tj_plan_judge(&b->compiler, &job->plans, &b->queue);
    }
}

static void finish_inline(Batch *b, Job *job)
{
    const Subject *s = job->subject;
    const Draft *draft = &job->plans.best->draft;
    if (tj_gen_has_numbers(s)) {
        tj_numbers_finish(&b->compiler, &job->numbers, &job->templates);
        job->plans.error = "no hole could be proved for its number";
    } else if (draft->num_instructions <= s->max_instructions) {
        tj_draft_store(draft, s, TEMPLATE_INLINE, false, &job->templates);
    }
}

static void make_inline_templates(Batch *b)
{
    for (Job *job = b->jobs; job != b->end; job++)
        if (job->plans.best)
            tj_numbers_try(&job->numbers, &job->plans.best->plan, &b->queue);
    tj_compile_trials(&b->compiler, &b->queue);
    for (Job *job = b->jobs; job != b->end; job++)
        if (job->plans.best)
            tj_numbers_confirm(&b->compiler, &job->numbers, &b->queue);
    tj_compile_trials(&b->compiler, &b->queue);
    for (Job *job = b->jobs; job != b->end; job++)
        if (job->plans.best)
            finish_inline(b, job);
}

/* No more than two results of each class go in registers. Scalable values, which have a convention
 * of their own, never do. Nor do masks, which LLVM would pass as vectors. */
static bool fits_registers(const Target *target, const Subject *s)
{
    for (unsigned i = 0; i < (unsigned)s->num_inputs + s->num_results; i++)
        if (tj_type_is_scalable(s->types[i]) || (s->types[i] == TY_BITS && !s->is_reference))
            return false;
    unsigned count[NUM_CLASSES] = {0};
    AbiValue results[MAX_OPERANDS];
    for (unsigned i = 0; i < s->num_results; i++) {
        Type type = s->types[s->num_inputs + i];
        count[tj_gen_type_class(type)]++;
        results[i] = (AbiValue){.type = type == TY_BITS ? TY_I64 : type};
    }
    return count[CLASS_GENERAL] + count[CLASS_MASK] <= 2 && count[CLASS_VECTOR] <= 2 &&
           target->results_fit(results, s->num_results);
}

static void finish_kernel(const Compiler *c, Job *job)
{
    Subject *s = job->subject;
    Draft *draft = &job->kernel.draft;
    s->error = draft->error;
    if (s->error)
        return;
    for (unsigned i = 0; i < (unsigned)s->num_inputs + s->num_results; i++)
        draft->operands[i] =
            (Operand){.type = s->types[i] == TY_BITS ? TY_I64 : s->types[i], .tied = NOT_TIED};
    Instruction instruction;
    for (unsigned at = 0;
         at < draft->code.size && draft->num_instructions < UINT8_MAX &&
         tj_decode(c->decoder, tj_draft_code(draft), draft->code.size, at, &instruction);
         at += instruction.size_bytes)
        draft->num_instructions++;
    tj_draft_store(draft, s, TEMPLATE_KERNEL, false, &job->templates);
}

static void make_kernels(Batch *b)
{
    for (Job *job = b->jobs; job != b->end; job++) {
        Subject *s = job->subject;
        if (job->templates.size || s->error || s->is_optional)
            continue;
        if (s->must_be_inline) {
            s->error = job->plans.error;
            continue;
        }
        if (!fits_registers(b->compiler.arch->target, s))
            tj_gen_make_by_address(s);
        job->kernel = (Trial){.subject = s, .is_kernel = true};
        tj_queue_trial(&b->queue, &job->kernel);
    }
    tj_compile_trials(&b->compiler, &b->queue);
    for (Job *job = b->jobs; job != b->end; job++)
        if (job->kernel.is_kernel)
            finish_kernel(&b->compiler, job);
}

static bool run_batch(Batch *b, const GenerateOptions *options, PackWriter *out)
{
    choose_plans(b);
    make_inline_templates(b);
    make_kernels(b);
    if (b->compiler.error.size)
        return fail(options, NULL, b->compiler.error.at);
    bool ok = true;
    for (Job *job = b->jobs; job != b->end; job++) {
        const Subject *s = job->subject;
        if (s->error) {
            ok = fail(options, s->key.at, s->error);
        } else if (job->templates.size) {
            tj_compiler_note_needs(&b->compiler, (Template *)job->templates.at);
            tj_pack_writer_add(out, ENTRY_TEMPLATES, s->key.at, s->key.size, job->templates.at,
                               job->templates.size);
        }
    }
    return ok;
}

static void free_job(Job *job)
{
    tj_plan_free(&job->plans);
    tj_numbers_free(&job->numbers);
    tj_draft_free(&job->kernel.draft);
    tj_buffer_free(&job->templates);
    tj_buffer_free(&job->subject->key);
    tj_buffer_free(&job->subject->feature_names);
    tj_buffer_free(&job->subject->result_types);
}

static unsigned features_of(const Cpu *cpu, Subject *s)
{
    const CpuFamily *family = tj_target_named(cpu->target)->cpus;
    unsigned features = 0;
    for (const char *name = s->feature_names.at; name && *name; name += *name == ' ') {
        size_t length = strcspn(name, " ");
        unsigned feature = tj_feature_named(family, name, length);
        if (!feature)
            s->error = "its target lacks one of its `tjit.features`";
        features |= tj_with_implied_features(family, feature);
        name += length;
    }
    return features;
}

static int compare_features(const void *left, const void *right)
{
    const Job *a = left;
    const Job *b = right;
    return a->features != b->features ? (int)a->features - (int)b->features
                                      : (a->subject > b->subject) - (a->subject < b->subject);
}

/* One batch for each set of features that subjects ask for. */
static bool run_jobs(Job *jobs, Job *end, MlirModule module, const GenerateOptions *options,
                     PackWriter *out)
{
    qsort(jobs, (size_t)(end - jobs), sizeof *jobs, compare_features);
    Batch b = {.end = jobs};
    bool ok = true;
    do {
        unsigned features = b.end == end ? 0 : b.end->features;
        for (b.jobs = b.end; b.end != end && b.end->features == features;)
            b.end++;
        ok &= tj_compiler_open(&b.compiler, options, module, features)
                  ? run_batch(&b, options, out)
                  : fail(options, NULL, b.compiler.error.at);
        tj_compiler_close(&b.compiler);
    } while (b.end != end);
    tj_buffer_free(&b.queue);
    return ok;
}

bool tj_gen_templates(MlirModule module, const GenerateOptions *options, PackWriter *out)
{
    Buffer subjects = {0};
    tj_gen_collect_subjects(module, &subjects);
    size_t count = BUFFER_COUNT(subjects, Subject);
    Job *jobs = tj_gen_alloc(count, sizeof(Job));
    for (size_t i = 0; i < count; i++) {
        jobs[i].subject = &BUFFER_ITEMS(subjects, Subject)[i];
        jobs[i].features = options->features | features_of(options->cpu, jobs[i].subject);
        if (options->as_reference)
            tj_gen_make_reference(jobs[i].subject);
    }
    bool ok = tj_gen_lower(module, options) ? run_jobs(jobs, jobs + count, module, options, out)
                                            : fail(options, NULL, "MLIR cannot lower it");
    for (size_t i = 0; i < count; i++)
        free_job(&jobs[i]);
    free(jobs);
    tj_buffer_free(&subjects);
    return ok;
}

bool tj_gen_templates_from_source(MlirContext context, const char *path, const char *text,
                                  const GenerateOptions *options, PackWriter *out)
{
    Buffer error = {0};
    MlirModule module = tj_gen_parse_source(context, path, text, options->cpu, &error);
    bool ok = mlirModuleIsNull(module) ? fail(options, NULL, error.at)
                                       : tj_gen_templates(module, options, out);
    if (!mlirModuleIsNull(module))
        mlirModuleDestroy(module);
    tj_buffer_free(&error);
    return ok;
}
