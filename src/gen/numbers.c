/* A number has a hole where one kind of field, perhaps negated or with a small addend, holds it in
 * every sample. The holes are proved by patching one sample's code into each other's, byte for
 * byte. The range is then what they accept, within the band that the samples stand for. */
#include "gen/numbers.h"

#include "gen/registers.h"

#include <stdlib.h>
#include <string.h>

enum { PATCH_BYTES = 8 };

static bool pick_samples(const Band *band, const NumberArgument *number, int64_t *samples)
{
    if (band->type_bits && band->type_bits != number->type_bits)
        return false;
    if (!band->kinds) { /* just 0 */
        memset(samples, 0, NUM_SAMPLES * sizeof *samples);
        return number->min <= 0 && number->max >= 0;
    }
    unsigned count = 0;
    for (const int64_t *sample = band->samples; *sample && count < NUM_SAMPLES; sample++)
        if (*sample >= number->min && *sample <= number->max)
            samples[count++] = *sample;
    return count == NUM_SAMPLES;
}

/* Index num_bands stands for having no such number. */
static bool set_band(const Arch *arch, const Subject *s, Variant *v, unsigned source,
                     unsigned index)
{
    if (s->numbers[source].index == NO_ARGUMENT || index == arch->num_bands)
        return s->numbers[source].index == NO_ARGUMENT && index == arch->num_bands;
    int64_t samples[NUM_SAMPLES];
    v->bands[source] = &arch->bands[index];
    if (arch->bands[index].source != source ||
        !pick_samples(v->bands[source], &s->numbers[source], samples))
        return false;
    for (unsigned i = 0; i < NUM_SAMPLES; i++) {
        v->samples[i].subject = s;
        v->samples[i].numbers[source] = samples[i];
    }
    return true;
}

bool tj_numbers_start(const Arch *arch, const Subject *subject, NumberSearch *search,
                      int64_t typical[2])
{
    Buffer variants = {0};
    for (unsigned i = 0; i <= arch->num_bands; i++) {
        for (unsigned j = 0; j <= arch->num_bands; j++) {
            Variant v = {0};
            if (set_band(arch, subject, &v, HOLE_IMMEDIATE, i) &&
                set_band(arch, subject, &v, HOLE_DISPLACEMENT, j))
                tj_buffer_add(&variants, &v, sizeof v);
        }
    }
    if (!variants.size)
        return false;
    search->variants = BUFFER_ITEMS(variants, Variant);
    search->end = search->variants + BUFFER_COUNT(variants, Variant);
    memcpy(typical, search->variants->samples->numbers, 2 * sizeof *typical);
    return true;
}

void tj_numbers_try(NumberSearch *search, const Plan *plan, Buffer *queue)
{
    for (Variant *v = search->variants; v != search->end; v++) {
        for (unsigned i = 0; i < NUM_SAMPLES; i++)
            v->samples[i].plan = *plan;
        tj_queue_trial(queue, &v->samples[0]);
    }
}

/* Patches a copy of the bytes at the hole. False if the number does not fit or they run out. */
static bool patch_copy(const Arch *arch, const Draft *draft, const Hole *hole, int64_t number,
                       uint8_t bytes[PATCH_BYTES], size_t *size_bytes)
{
    enum { FILLER = 0xa5 };
    *size_bytes = draft->code.size - hole->at;
    if (*size_bytes > PATCH_BYTES)
        *size_bytes = PATCH_BYTES;
    memset(bytes, FILLER, PATCH_BYTES);
    memcpy(bytes, draft->code.at + hole->at, *size_bytes);
    return arch->target->hole_kinds[hole->kind].patch(bytes, tj_hole_value(hole, number), 0) &&
           (*size_bytes == PATCH_BYTES || bytes[*size_bytes] == FILLER);
}

/* A field that is too wide still fits the samples where it covers a register numbered 0. */
static bool spares_registers(const Arch *arch, const Trial *sample, const Hole *hole)
{
    const Draft *draft = &sample->draft;
    const RegisterHole *registers = BUFFER_ITEMS(draft->register_holes, RegisterHole);
    size_t size_bytes = draft->code.size - hole->at;
    uint8_t flipped[PATCH_BYTES] = {0};
    memcpy(flipped, draft->code.at + hole->at, size_bytes < PATCH_BYTES ? size_bytes : PATCH_BYTES);
    for (size_t i = 0; i < BUFFER_COUNT(draft->register_holes, RegisterHole); i++)
        if (registers[i].at - hole->at < PATCH_BYTES)
            flipped[registers[i].at - hole->at] ^= registers[i].mask;
    uint8_t patched[PATCH_BYTES];
    memcpy(patched, flipped, PATCH_BYTES);
    int64_t value = tj_hole_value(hole, sample->numbers[hole->source]);
    return arch->target->hole_kinds[hole->kind].patch(patched, value, 0) &&
           memcmp(patched, flipped, PATCH_BYTES) == 0;
}

static bool holds_number(const Arch *arch, const Variant *v, const Hole *hole, unsigned num_samples)
{
    for (unsigned i = 0; i < num_samples; i++) {
        const Trial *sample = &v->samples[i];
        uint8_t bytes[PATCH_BYTES];
        size_t size_bytes;
        if (!patch_copy(arch, &sample->draft, hole, sample->numbers[hole->source], bytes,
                        &size_bytes) ||
            memcmp(bytes, sample->draft.code.at + hole->at, size_bytes) != 0)
            return false;
    }
    return spares_registers(arch, v->samples, hole);
}

/* LLVM turns `<= C` into `< C + 1`, `+ -C` into `- C`, and widens a narrow number with zeros. */
static bool find_hole_at(const Arch *arch, const Variant *v, Hole *hole, unsigned num_samples)
{
    const Band *band = v->bands[hole->source];
    unsigned bits = v->samples->subject->numbers[hole->source].type_bits;
    int32_t wrap = bits < 32 ? 1 << bits : 0;
    const int32_t addends[] = {0, 1, -1, wrap, wrap + 1, wrap - 1};
    bool is_plain = band->by_trial || hole->source == HOLE_DISPLACEMENT;
    unsigned num_forms = is_plain ? 1 : 2 * COUNT_OF(addends);
    for (unsigned kind = arch->target->num_hole_kinds; kind--;) { /* the widest first */
        for (unsigned form = 0; form < num_forms && band->kinds >> kind & 1; form++) {
            hole->kind = (uint8_t)kind;
            hole->negated = form & 1;
            hole->addend = addends[form / 2];
            if (holds_number(arch, v, hole, num_samples))
                return true;
        }
    }
    return false;
}

/* Adds the holes of both numbers; false if one of them has none. */
static bool find_holes(const Arch *arch, const Variant *v, unsigned num_samples, Buffer *holes)
{
    for (unsigned source = 0; source < 2; source++) {
        if (!v->bands[source] || !v->bands[source]->kinds)
            continue;
        size_t before = holes->size;
        for (unsigned at = 0; at < v->samples->draft.code.size; at += arch->instruction_align) {
            Hole hole = {.at = at, .source = (uint8_t)source};
            if (find_hole_at(arch, v, &hole, num_samples))
                tj_buffer_add(holes, &hole, sizeof hole);
        }
        if (holes->size == before)
            return false;
    }
    return true;
}

static bool same_bytes(const Buffer *a, const Buffer *b)
{
    return a->size == b->size && (!a->size || memcmp(a->at, b->at, a->size) == 0);
}

/* Leaves the first sample's draft with its register holes, and with its pinned registers. */
void tj_numbers_confirm(const Compiler *compiler, NumberSearch *search, Buffer *queue)
{
    for (Variant *v = search->variants; v != search->end; v++) {
        Trial *first = &v->samples[0];
        Body body;
        Buffer holes = {0};
        if (tj_gen_read_body(compiler, first, &body) &&
            body.count <= first->subject->max_instructions &&
            find_holes(compiler->arch, v, 1, &holes) &&
            tj_gen_find_registers(compiler, first, &body)) {
            for (unsigned i = 1; i < NUM_SAMPLES; i++)
                tj_queue_trial(queue, &v->samples[i]);
        } else {
            first->draft.error = "no hole holds its number";
        }
        tj_buffer_free(&holes);
    }
}

static void patch_numbers(const Arch *arch, Draft *draft, const int64_t numbers[2])
{
    const Hole *holes = BUFFER_ITEMS(draft->holes, Hole);
    for (size_t i = 0; i < BUFFER_COUNT(draft->holes, Hole); i++)
        if (holes[i].source <= HOLE_DISPLACEMENT)
            arch->target->hole_kinds[holes[i].kind].patch(
                tj_draft_code(draft) + holes[i].at,
                tj_hole_value(&holes[i], numbers[holes[i].source]), 0);
}

/* An instruction given C + 1 or -C means the same only while that does not wrap, whether it is
 * read as signed or as unsigned. And comparing with -0 sets the carry unlike comparing with 0. */
static bool keeps_meaning(const Hole *hole, const NumberArgument *argument, int64_t number)
{
    if (!hole->negated && !hole->addend)
        return true;
    int64_t step = tj_sign_extend(TY_I8, hole->addend); /* without the wrap of a narrow type */
    int64_t meant = hole->negated ? number - step : number + step;
    return (meant < 0) == (number < 0) && meant >= argument->min && meant <= argument->max &&
           !(hole->negated && meant == 0);
}

static bool accepts(const Arch *arch, const Variant *v, unsigned source, int64_t number)
{
    const Draft *draft = &v->samples->draft;
    const NumberArgument *argument = &v->samples->subject->numbers[source];
    const Hole *holes = BUFFER_ITEMS(draft->holes, Hole);
    for (size_t i = 0; i < BUFFER_COUNT(draft->holes, Hole); i++) {
        uint8_t bytes[PATCH_BYTES];
        size_t size_bytes;
        if (holes[i].source == source &&
            !(keeps_meaning(&holes[i], argument, number) &&
              patch_copy(arch, draft, &holes[i], number, bytes, &size_bytes)))
            return false;
    }
    return number >= argument->min && number <= argument->max && number >= v->bands[source]->min &&
           number <= v->bands[source]->max;
}

static NumberRange range_of(const Arch *arch, const Variant *v, unsigned source)
{
    const Band *band = v->bands[source];
    if (!band || !band->kinds)
        return (NumberRange){0};
    if (band->by_trial)
        return (NumberRange){.min = INT32_MIN, .max = INT32_MAX, .by_trial = true};
    int64_t low = v->samples->numbers[source];
    int64_t high = low;
    int64_t unit = 1;
    while (unit < 64 && !accepts(arch, v, source, low - unit) &&
           !accepts(arch, v, source, low + unit))
        unit *= 2;
    for (int64_t step = INT64_C(1) << 32; step >= unit; step /= 2) {
        low -= accepts(arch, v, source, low - step) ? step : 0;
        high += accepts(arch, v, source, high + step) ? step : 0;
    }
    return (NumberRange){
        .min = (int32_t)low, .max = (int32_t)high, .zero_bits = (uint8_t)(unit - 1)};
}

static bool prove(const Compiler *c, Variant *v)
{
    Draft *draft = &v->samples[0].draft;
    Body body;
    if (draft->error)
        return false;
    for (unsigned i = 1; i < NUM_SAMPLES; i++) {
        const Draft *other = &v->samples[i].draft;
        if (!tj_gen_read_body(c, &v->samples[i], &body) || other->code.size != draft->code.size ||
            !same_bytes(&other->data, &draft->data) || !same_bytes(&other->holes, &draft->holes))
            return false;
    }
    if (!find_holes(c->arch, v, NUM_SAMPLES, &draft->holes))
        return false;
    for (unsigned i = 1; i < NUM_SAMPLES; i++) {
        patch_numbers(c->arch, draft, v->samples[i].numbers);
        if (!same_bytes(&draft->code, &v->samples[i].draft.code))
            return false;
    }
    for (unsigned source = 0; source < 2; source++)
        draft->numbers[source] = range_of(c->arch, v, source);
    tj_gen_blank_registers(draft, &body);
    return true;
}

static bool covers(const NumberRange *a, const NumberRange *b)
{
    return !a->by_trial && !b->by_trial && a->min <= b->min && a->max >= b->max &&
           (!(a->zero_bits & ~b->zero_bits) || (b->min == 0 && b->max == 0));
}

static size_t cost_of(const Variant *v)
{
    return (size_t)v->samples->draft.num_instructions << 16 | v->samples->draft.code.size;
}

/* Widens `a` over `b` if they are the same code for neighbouring immediates. */
static void join(const Arch *arch, Variant *a, Variant *b)
{
    Draft *left = &a->samples->draft;
    Draft *right = &b->samples->draft;
    NumberRange *range = &left->numbers[HOLE_IMMEDIATE];
    if (range->by_trial || (int64_t)right->numbers[HOLE_IMMEDIATE].max + 1 != range->min ||
        a->bands[HOLE_DISPLACEMENT] != b->bands[HOLE_DISPLACEMENT] ||
        !same_bytes(&left->holes, &right->holes) || !same_bytes(&left->data, &right->data))
        return;
    patch_numbers(arch, left, a->samples->numbers);
    patch_numbers(arch, right, a->samples->numbers);
    if (same_bytes(&left->code, &right->code) &&
        memcmp(left->operands, right->operands, sizeof left->operands) == 0)
        range->min = right->numbers[HOLE_IMMEDIATE].min;
}

static bool makes_needless(const Variant *a, const Variant *b)
{
    const NumberRange *wide = a->samples->draft.numbers;
    const NumberRange *narrow = b->samples->draft.numbers;
    return a != b && !a->samples->draft.error && cost_of(a) <= cost_of(b) &&
           covers(&wide[0], &narrow[0]) && covers(&wide[1], &narrow[1]);
}

static int compare_costs(const void *left, const void *right)
{
    const Variant *a = *(const Variant *const *)left;
    const Variant *b = *(const Variant *const *)right;
    if (cost_of(a) != cost_of(b))
        return cost_of(a) < cost_of(b) ? -1 : 1;
    return (a > b) - (a < b);
}

/* Leaves the variants worth keeping, cheapest first, and returns how many. */
static size_t prune(const Arch *arch, Variant **variants, size_t count)
{
    qsort((void *)variants, count, sizeof *variants, compare_costs);
    for (size_t i = 0; i < count * count; i++)
        join(arch, variants[i / count], variants[i % count]);
    for (size_t i = 0; i < count * count; i++)
        if (makes_needless(variants[i / count], variants[i % count]))
            variants[i % count]->samples->draft.error = "another variant covers it";
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!variants[i]->samples->draft.error)
            variants[kept++] = variants[i];
    return kept;
}

void tj_numbers_finish(const Compiler *compiler, NumberSearch *search, Buffer *out)
{
    Variant **proved =
        (Variant **)tj_gen_alloc((size_t)(search->end - search->variants), sizeof *proved);
    size_t count = 0;
    for (Variant *v = search->variants; v != search->end; v++)
        if (prove(compiler, v))
            proved[count++] = v;
    count = prune(compiler->arch, proved, count);
    for (size_t i = 0; i < count; i++)
        tj_draft_store(&proved[i]->samples->draft, proved[i]->samples->subject, TEMPLATE_INLINE,
                       i + 1 < count, out);
    free((void *)proved);
}

void tj_numbers_free(NumberSearch *search)
{
    for (Variant *v = search->variants; v != search->end; v++)
        for (unsigned i = 0; i < NUM_SAMPLES; i++)
            tj_draft_free(&v->samples[i].draft);
    free(search->variants);
}
