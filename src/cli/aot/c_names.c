/* The lists are of patterns for fnmatch, each followed by a space. */
#include "cli/aot/c_names.h"

#include "cli/report.h"

#include <fnmatch.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The keywords of C23, C++26 and their GNU forms; what compilers predefine or may, which leaves out
 * C++'s and Fortran's mangled names; what <stdint.h> defines; and the header's own types. `main` is
 * here so that a program with its own can include the header. */
static const char reserved_words[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue contract_assert decltype default delete do double dynamic_cast else enum "
    "explicit export extern false float for friend goto if inline int long main mutable namespace "
    "new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid typename "
    "typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq "
    "[0-9]* __* _[A-PR-Y]* linux unix std NULL size_t ptrdiff_t "
    "?(u)int*_t @(?(U)INT*|PTRDIFF|SIG_ATOMIC|SIZE|WCHAR|WINT)_@(MIN|MAX|WIDTH|C) "
    "tjit_@(complex_*|memref_*|unranked) TJIT_HAS_* ";

/* Those that GCC or Clang has built in. A name of <math.h> may have a suffix for its type. */
static const char library_functions[] =
    "@(?(c)?(a)@(sin|cos|tan)?(h)|?(c)@(exp|log|log10|pow|sqrt)|c@(abs|arg|imag|proj|real)|conj|"
    "atan2|cbrt|ceil|copysign|drem|erf?(c)|exp@(2|10|m1)|f@(abs|dim|loor|ma|max|min|mod|rexp)|"
    "?([lt])gamma|hypot|?(i)logb|[jy][01n]|ldexp|?(l|ll)@(rint|round)|log@(1p|2)|modf|nan|"
    "nearbyint|next@(after|toward)|pow10|rem@(ainder|quo)|roundeven|scalb?(n|ln)|significand|"
    "signbit|sincos|trunc|finite|is@(inf|nan)|f@(max|min)imum_num)?([fl]|[fd]+([0-9])?(x)) "
    "?(l)gamma?([fl])_r ?(l|ll|imax)abs ffs?(l|ll|imax) "
    "fe@(@(clear|hold|raise|test)except|[gs]et@(env|exceptflag|round)|updateenv) "
    "is?(w)@(alnum|alpha|ascii|blank|cntrl|?(x)digit|graph|lower|print|punct|space|upper) "
    "to?(w)@(ascii|lower|upper) ?(w)mem@(?(r)chr|cmp|?([cp])cpy|move|set) b@(cmp|copy|zero) "
    "?(r)index st[pr]?(n)@(cpy|cat|?(case)cmp|dup|len) wcs@(chr|?(n)cmp|len) "
    "str@(?(r)chr|?(c)spn|error|fmon|ftime|lcat|lcpy|pbrk|str|xfrm|to@(d|f|k|ld|?(u)l?(l))) "
    "?(v)?(f|s|sn)@(printf|scanf)?(_unlocked) ?(f)put@(c|s|char)?(_unlocked) "
    "f@(open|read|write?(_unlocked)) ?(d|dc)gettext alloca aligned_alloc @(c|m|re)alloc free "
    "?(posix_)memalign abort ?(_)exit ?(v)fork exec@(l|le|lp|v|ve|vp) ?(_|sig)@(set|long)jmp "
    "savectx getcontext pthread_create va_@(start|end|copy) ";

static bool is_listed(const char *name, const char *list)
{
    char pattern[sizeof library_functions];
    for (const char *end; (end = strchr(list, ' ')); list = end + 1) {
        snprintf(pattern, sizeof pattern, "%.*s", (int)(end - list), list);
        if (fnmatch(pattern, name, FNM_EXTMATCH) == 0)
            return true;
    }
    return false;
}

char *c_spelling(const char *symbol)
{
    char *word = format_text("%s", symbol);
    for (char *at = word; *(at += strspn(at, C_LETTERS C_DIGITS));)
        *at = '_';
    char *spelling =
        format_text("%s%s", !*word || is_listed(word, reserved_words) ? "mlir_" : "", word);
    free(word);
    return spelling;
}

bool is_library_function(const char *name)
{
    return is_listed(name, library_functions);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Takes over the memory. Returns the name, or NULL if it was there before. */
static const char *insert(Names *names, char *name)
{
    char *const *found = (char *const *)tsearch(name, &names->tree, compare_names);
    if (!found)
        fail("out of memory");
    if (*found == name)
        return name;
    free(name);
    return NULL;
}

bool take_name(Names *names, const char *name)
{
    return insert(names, format_text("%s", name)) != NULL;
}

const char *take_name_like(Names *names, const char *format, ...)
{
    char *wanted;
    va_list list;
    va_start(list, format);
    int length = vasprintf(&wanted, format, list);
    va_end(list);
    if (length < 0)
        fail("out of memory");
    const char *name = insert(names, format_text("%s", wanted));
    for (size_t number = 2; !name; number++)
        name = insert(names, format_text("%s_%zu", wanted, number));
    free(wanted);
    return name;
}

void free_names(Names *names)
{
    tdestroy(names->tree, free);
}
