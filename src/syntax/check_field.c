/* What kind of value each field of the llvm dialect's metadata takes. A name means the same in
 * every attribute that has it, so one table serves them all, and older releases too. */
#include "syntax/check.h"

/* A value's kind is its first character, or one of these. */
enum { INTEGER = '0', FLOAT = '.', TRUTH = 't', DWARF_NAME = 'D', WORD = 'w' };

// clang-format off
static const struct {
    char kinds[8];
    const char *what, *names;
} rows[] = {
    {"#<", "an attribute",
     "scope file type baseType compileUnit var expr decl entity extraData domain base_type "
     "access_type resultType vectorize interleave unroll unrollAndJam licm distribute pipeline "
     "peeled unswitch allocated associated dataLocation rank stringLength stringLengthExp "
     "stringLocationExp followupAll followupCoincident followupEpilogue followupFallback "
     "followupInner followupOuter followupRemainder followupRemainderInner followupRemainderOuter "
     "followupSequential followupUnrolled followupVectorized"},
    {"0", "an integer",
     "line column scopeLine arg sizeInBits alignInBits offsetInBits offset discriminator bytes "
     "dwarfAddressSpace"},
    {"\"#", "a string",
     "name linkageName producer description apinotes configMacros includePath splitDebugFilename "
     "value"},
    {"t#", "true or false",
     "constant exportSymbols isDecl isDefined isLocalToUnit isOptimized isRecSelf mayBeNull disable "
     "disableNonforced full isVectorized mustProgress partialDisable predicateEnable "
     "runtimeDisable scalableEnable versioningDisable"},
    {"D", "a DWARF name", "encoding sourceLanguage callingConvention"},
    {"w\"", "a keyword", "emissionKind nameTableKind flags subprogramFlags"},
    {"#<D", "a tag", "tag"},
    {"#0", "a number", "width initiationinterval minRange maxRange"},
    {"#0<", "a number or an attribute", "count lowerBound upperBound stride"},
    {"#0\"w", "an identifier", "id recId"},
    {"#<{", "a list",
     "types argumentTypes elements members retainedNodes annotations parallelAccesses"},
    {"#w", "a location", "startLoc endLoc"},
    {"@", "a symbol", "function"},
};
// clang-format on

static char kind_at(const char *at)
{
    if (tj_is_word(at, "true") || tj_is_word(at, "false"))
        return TRUTH;
    if (tj_char_is(*at, CHAR_LETTER))
        return memcmp(at, "DW_", 3) == 0 ? DWARF_NAME : WORD;
    if (!tj_char_is(*at, CHAR_DIGIT) && *at != '-')
        return *at;
    return at[strspn(at, "-0123456789")] == '.' ? FLOAT : INTEGER;
}

static bool verify_anew(Parser *p, Text name, char kind)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (tj_word_index(name, rows[i].names) >= 0)
            return (kind && strchr(rows[i].kinds, kind)) || tj_expected(p, rows[i].what);
    return tj_error_at(p->l, name.at, "no metadata has the field '%.*s'", (int)name.length,
                       name.at);
}

bool tj_verify_field(Parser *p, Text name)
{
    Verifier *verifier = tj_verifier(p->l);
    if (!verifier)
        return false;
    char kind = kind_at(p->at);
    Passed passed = {name.at, (const char *)rows + (uint8_t)kind, name.length};
    Passed *entry = tj_unless_passed(verifier, &passed);
    if (entry && !verify_anew(p, name, kind))
        return false;
    if (entry)
        *entry = passed;
    return true;
}
