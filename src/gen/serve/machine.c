/* Answers for an intrinsic, for assembly, or for an op of a target's own dialect. Only LLVM knows
 * which features such an op needs, so they are found by trying. */
#include "gen/serve/attempt.h"
#include "target/gen/arch.h"

typedef struct Search {
    Session *session;
    const Arch *arch;
    const CpuFamily *family;
    const Cpu *best;   /* the last level that has templates of its own */
    unsigned all;      /* the FEATURE_ bits worth trying */
    unsigned at_level; /* those of them that a CPU can have and still use the session's templates */
} Search;

static Search begin_search(Session *session)
{
    const Arch *arch = tj_gen_arch(session->cpu->target);
    const CpuFamily *family = arch->target->cpus;
    const Cpu *last = &family->levels[family->num_levels - 1];
    const Cpu *level = last;
    while (tj_cpu_of_templates(level) != session->cpu)
        level--;
    unsigned all = family->all_features & ~family->scalable_features;
    return (Search){session, arch,
                    family,  tj_cpu_of_templates(last),
                    all,     all & tj_features_within(family, level)};
}

static bool compiles_with(const Search *s, unsigned features)
{
    return tj_attempt(s->session, (Attempt){s->session->cpu, features, NULL});
}

/* Templates for different CPUs, the best first. */
typedef struct Chain {
    Buffer templates, text;
    size_t last; /* where the last starts */
} Chain;

static const Template *attempted(const Search *s)
{
    return (const Template *)s->session->templates.at;
}

static void add_attempted(const Search *s, Chain *chain)
{
    if (chain->templates.size)
        ((Template *)(chain->templates.at + chain->last))->has_next = true;
    else
        tj_buffer_add(&chain->text, s->session->text.at, s->session->text.size);
    chain->last = chain->templates.size;
    tj_buffer_add(&chain->templates, attempted(s), s->session->templates.size);
}

static bool answer_with(const Search *s, Chain chain)
{
    tj_buffer_free(&s->session->templates);
    tj_buffer_free(&s->session->text);
    s->session->templates = chain.templates;
    s->session->text = chain.text;
    return chain.templates.size != 0;
}

/* LLVM turns some intrinsics on the widest vectors into ops that any CPU has. One that has such
 * registers should still get its operands in them. */
static bool try_without_features(const Search *s)
{
    if (!compiles_with(s, 0))
        return false;
    unsigned widest = s->arch->widest_features & s->at_level;
    if (!widest || !attempted(s)->by_address)
        return true;
    Chain chain = {0};
    if (compiles_with(s, widest) && !attempted(s)->by_address)
        add_attempted(s, &chain);
    if (compiles_with(s, 0))
        add_attempted(s, &chain);
    return answer_with(s, chain);
}

/* Makes a template for each feature that is enough by itself, as either kind of VNNI is. */
static bool try_each_feature(const Search *s)
{
    Chain chain = {0};
    for (unsigned left = s->at_level; left;) {
        unsigned feature = left & -left;
        left &= ~feature;
        if (!compiles_with(s, tj_with_implied_features(s->family, feature)))
            continue;
        add_attempted(s, &chain);
        /* There is seldom another, and one attempt shows that. */
        left = tj_without_feature(s->family, left, feature);
        if (left && !compiles_with(s, tj_with_implied_features(s->family, left)))
            break;
    }
    return answer_with(s, chain);
}

/* Starts with all, and takes away each that the op can do without. */
static bool try_features_together(const Search *s)
{
    unsigned needed = s->at_level;
    if (!compiles_with(s, needed))
        return false;
    for (unsigned bit = 1U << (31 - __builtin_clz(needed)); bit; bit >>= 1) {
        unsigned fewer = tj_with_implied_features(s->family, needed & ~bit);
        if (fewer != needed && compiles_with(s, fewer))
            needed = fewer;
    }
    return compiles_with(s, needed);
}

/* Finds the first of `names` that lets the attempt succeed. */
static bool find_name(const Search *s, Attempt attempt, const char *names, Buffer *name)
{
    for (; *names; names += name->size + (names[name->size] == ' ')) {
        name->size = 0;
        tj_buffer_print(name, "%.*s", (int)strcspn(names, " "), names);
        attempt.other_names = name->at;
        if (tj_attempt(s->session, attempt))
            return true;
    }
    return false;
}

static bool find_later_feature(const Search *s, Buffer *name)
{
    const Cpu *cpu = s->session->cpu;
    if (cpu != s->best && find_name(s, (Attempt){cpu, s->at_level, NULL}, s->best->features, name))
        return true;
    for (unsigned left = s->all & ~s->at_level; left; left &= left - 1) {
        unsigned features = tj_with_implied_features(s->family, s->at_level | (left & -left));
        if (tj_attempt(s->session, (Attempt){s->best, features, NULL})) {
            name->size = 0;
            tj_buffer_print(name, "%s", tj_feature_name(s->family, left));
            return true;
        }
    }
    return false;
}

/* A later release may know more features, so the lack of one is an answer that is never kept. */
static AnswerKind name_what_is_missing(const Search *s)
{
    Session *session = s->session;
    Buffer name = {0};
    bool is_later = find_later_feature(s, &name);
    bool is_other =
        !is_later && find_name(s, (Attempt){s->best, s->all, NULL}, s->arch->other_features, &name);
    tj_session_forget_error(session);
    tj_buffer_free(&session->templates);
    tj_buffer_free(&session->text);
    if (is_later)
        tj_buffer_add(&session->text, name.at, name.size);
    else if (is_other)
        tj_session_fail(session, "it needs the CPU feature '%s', which mlir-tjit cannot use",
                        name.at);
    else
        tj_session_fail(session, "it needs several CPU features that this CPU level lacks");
    tj_buffer_free(&name);
    return is_later ? ANSWER_TEXT : ANSWER_FAILED;
}

static AnswerKind search(const Search *s)
{
    if (try_without_features(s))
        return ANSWER_TEMPLATE;
    if (!tj_attempt(s->session, (Attempt){s->best, s->all, s->arch->other_features})) {
        if (s->session->error.size)
            return ANSWER_DECLINED;
        tj_session_fail(s->session, "LLVM crashed on it");
        return ANSWER_FAILED;
    }
    return try_each_feature(s) || try_features_together(s) ? ANSWER_TEMPLATE
                                                           : name_what_is_missing(s);
}

static const char *passes_for(MlirStringRef op)
{
    static const struct {
        const char *word, *passes;
    } dialects[] = {{"x86vector.", "convert-vector-to-llvm{enable-x86vector}"},
                    {"arm_neon.2d.", "arm-neon-2d-to-intr"}};
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (memmem(op.data, op.length, dialects[i].word, strlen(dialects[i].word)))
            return dialects[i].passes;
    return NULL;
}

/* MLIR and LLVM set much up on first use, which each child would otherwise do again. */
static void warm_up(Session *session)
{
    static bool is_warm;
    if (is_warm)
        return;
    is_warm = true;
    MlirStringRef subject = session->subject;
    session->subject = tj_ref("(%a: i64) { %r = llvm.freeze %a : i64 }");
    tj_answer_op(session);
    session->subject = subject;
}

AnswerKind tj_answer_machine_op(Session *session)
{
    warm_up(session);
    Search s = begin_search(session);
    session->first_passes = passes_for(session->subject);
    AnswerKind kind = search(&s);
    session->first_passes = NULL;
    return kind;
}
