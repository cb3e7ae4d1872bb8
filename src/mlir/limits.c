/* Enforces the limits that no one part of the reader owns. */
#include "mlir/limits.h"

#include "mlir/symbol.h"

/* With the arrays that have been outgrown, three million ops take about 250 MB. */
enum { MAX_EXPANSION = 3000000, EXPANSION_PER_BYTE = 2 };

bool tj_count_expansion(Lowerer *l, uint64_t num_values)
{
    size_t length = l->options->length; /* 0 for a builder, whose host sets its own limits */
    uint64_t allowed = MAX_EXPANSION + (uint64_t)EXPANSION_PER_BYTE * length;
    l->result->expansion += num_values;
    return l->result->expansion <= allowed || !length ||
           tj_past_limit(l,
                         "long vectors or wide integers expand to more than %llu machine values; "
                         "use loops over shorter ones",
                         (unsigned long long)allowed);
}

bool tj_admit_data(Lowerer *l, uint64_t size_bytes)
{
    enum { PROMPT_BYTES = 32 << 20 };
    ReadResult *result = l->result;
    if (size_bytes > MAX_INITIALIZED_BYTES)
        return tj_past_limit(l, "a global of 2 GiB or more must start as zero");
    result->data_bytes += size_bytes;
    if (size_bytes > result->largest_data_bytes)
        result->largest_data_bytes = size_bytes;
    if (result->data_bytes - result->largest_data_bytes > MAX_INITIALIZED_BYTES)
        return tj_past_limit(l, "globals and constants take more than 2 GiB beside the largest; "
                                "allocate large arrays at run time");
    Hindsight *hindsight = tj_hindsight(l);
    if (result->data_bytes <= PROMPT_BYTES + l->options->length || !l->options->length ||
        hindsight->is_within_limits)
        return true;
    hindsight->is_news = true;
    return false;
}

bool tj_too_deep(Diag *diag, uint32_t source)
{
    return tj_fail(diag, TJIT_ERR_RANGE, source,
                   "regions, types and attributes nest more than %d deep", MAX_DEPTH);
}

void tj_blame_nesting(Diag *diag, const char *text, size_t length)
{
    size_t depth = 0;
    bool is_quoted = false;
    for (size_t i = 0; diag->status == TJIT_ERR_GENERATOR && i < length; i++) {
        char c = text[i];
        is_quoted = c != '\n' && is_quoted != (c == '"');
        depth += !is_quoted && (c == '{' || c == '[');
        depth -= !is_quoted && depth && (c == '}' || c == ']');
        if (depth > MAX_DEPTH) {
            diag->status = TJIT_OK;
            tj_too_deep(diag, (uint32_t)i);
        }
    }
}
