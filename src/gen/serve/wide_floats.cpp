/* Finds the decimal constants in printed MLIR that f64 cannot carry. */
#include "gen/serve/wide_floats.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/CAPI/Support.h>

using llvm::APFloat;
using llvm::StringRef;

namespace
{

bool is_in_word(char c)
{
    return llvm::isAlnum(c) || StringRef("_$.%@^#!").contains(c);
}

/* A string, a number, a name, or one other character. */
StringRef first_token(StringRef text)
{
    size_t length = 1;
    if (text.front() == '"') {
        while (length < text.size() && text[length] != '"')
            length += text[length] == '\\' ? 2 : 1;
        return text.take_front(length + 1);
    }
    if (llvm::isDigit(text[text.size() > 1 && text.front() == '-']))
        return text.take_while([](char c) { return is_in_word(c) || c == '+' || c == '-'; });
    return is_in_word(text.front()) ? text.take_while(is_in_word) : text.take_front(length);
}

/* Of `f80`, or of the elements of a type such as `tensor<2xcomplex<f80>>`; null for others. */
const llvm::fltSemantics *wide_format(StringRef type)
{
    if (type.consume_front("tensor<") || type.consume_front("vector<") ||
        type.consume_front("memref<"))
        type = type.ltrim("0123456789x[]");
    type.consume_front("complex<");
    type = type.take_while(llvm::isAlnum);
    if (type == "f80")
        return &APFloat::x87DoubleExtended();
    return type == "f128" ? &APFloat::IEEEquad() : nullptr;
}

/* Empty if the token is no decimal, or is read back as it is. */
std::string in_hexadecimal(StringRef token, const llvm::fltSemantics &format)
{
    if (!llvm::isDigit(token.ltrim('-').data()[0]) || !token.contains('.'))
        return "";
    const APFloat exact(format, token);
    APFloat read(APFloat::IEEEdouble(), token);
    bool is_inexact = false;
    read.convert(format, APFloat::rmNearestTiesToEven, &is_inexact);
    return read.bitwiseIsEqual(exact) ? ""
                                      : "0x" + llvm::toString(exact.bitcastToAPInt(), 16, false);
}

} // namespace

bool tj_respell_wide_floats(MlirStringRef text, MlirStringCallback write, void *user)
{
    std::string out;
    bool is_changed = false;
    /* Those of the `dense<...>` or `sparse<...>` that is open. */
    const llvm::fltSemantics *elements = nullptr;
    for (StringRef rest = unwrap(text); !rest.empty();) {
        const StringRef token = first_token(rest);
        rest = rest.drop_front(token.size());
        if ((token == "dense" || token == "sparse") && rest.starts_with("<"))
            elements = wide_format(rest.split('>').second.ltrim(" :"));
        else if (token == ">")
            elements = nullptr;
        const auto *format = rest.starts_with(" : ") ? wide_format(rest.drop_front(3)) : elements;
        const std::string bits = format ? in_hexadecimal(token, *format) : "";
        is_changed |= !bits.empty();
        out += bits.empty() ? token : StringRef(bits);
    }
    if (is_changed)
        write(wrap(StringRef(out)), user);
    return is_changed;
}
