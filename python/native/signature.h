// The types of a module's functions, from the interface that it was compiled with.
#ifndef TJ_PYTHON_SIGNATURE_H
#define TJ_PYTHON_SIGNATURE_H

#include <pybind11/numpy.h>

#include "runtime/binding.h"

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace py = pybind11;

constexpr int64_t DYNAMIC = INT64_MIN;
constexpr int MAX_RANK = 64;
constexpr char BFLOAT_CODE = 'E', POINTER_CODE = 'P';

// The words of a descriptor, which go on with the sizes and then the strides.
enum { ALLOCATED, ALIGNED, OFFSET, SIZES };

struct Element {
    std::string_view name;
    std::string_view codes; // NumPy's, of each type that it takes; it gives the first
    int64_t size_bytes;

    char code() const
    {
        return codes[0];
    }
    bool takes(char code) const
    {
        return codes.find(code) != codes.npos;
    }
    int64_t align_bytes() const
    {
        return takes('F') || takes('D') ? size_bytes / 2 : size_bytes;
    }

    py::dtype dtype() const
    {
        if (code() == BFLOAT_CODE)
            return py::dtype::from_args(py::module_::import("tjit._arrays").attr("bfloat16")());
        return py::dtype(std::string(1, code()));
    }
};

constexpr Element ELEMENTS[] = {
    {"f32", "f", 4},          {"f64", "d", 8},           {"f16", "e", 2},      {"bf16", "E", 2},
    {"i1", "?", 1},           {"si1", "?", 1},           {"ui1", "?", 1},      {"index", "lqLQ", 8},
    {"i8", "bB", 1},          {"i16", "hH", 2},          {"i32", "iI", 4},     {"i64", "lqLQ", 8},
    {"si8", "b", 1},          {"si16", "h", 2},          {"si32", "i", 4},     {"si64", "lq", 8},
    {"ui8", "B", 1},          {"ui16", "H", 2},          {"ui32", "I", 4},     {"ui64", "LQ", 8},
    {"complex<f32>", "F", 8}, {"complex<f64>", "D", 16}, {"!llvm.ptr", "P", 8}};

class Type
{
  public:
    enum Form { SCALAR, RANKED, UNRANKED };

    // The spelling is a scalar's or a memref's, also for a tensor.
    Type(char role, const char *spelling) : role(role), text(spelling), rest(spelling)
    {
        if (eat("memref<"))
            form = eat("*x") ? UNRANKED : RANKED;
        for (; form == RANKED && (isdigit(*rest) || *rest == '?'); eat("x"))
            sizes.push_back(extent());
        for (const Element &each : ELEMENTS)
            if (!element && starts_with(each.name) && !isalnum(rest[each.name.size()]))
                element = &each;
        rest += element ? element->name.size() : 0;
        if (element && is_tensor())
            text = "tensor" + std::string(spelling + strlen("memref"), rest) + ">";
        if (eat(", strided<["))
            read_layout();
        else if (eat(", affine_map<") ||
                 (form != SCALAR && element && element->takes(POINTER_CODE)))
            element = nullptr;
    }

    bool is_tensor() const
    {
        return role == ROLE_TENSOR || role == ROLE_WRITABLE_TENSOR;
    }
    bool is_written() const
    {
        return role == ROLE_PARAMETER || role == ROLE_WRITABLE_TENSOR;
    }

    size_t num_words() const
    {
        if (form == SCALAR)
            return element->size_bytes > 8 ? 2 : 1;
        return form == UNRANKED ? 2 : SIZES + 2 * sizes.size();
    }

    char role;
    std::string text;
    Form form = SCALAR;
    const Element *element = nullptr; // none if Python cannot pass the type
    std::vector<int64_t> sizes;
    std::vector<int64_t> strides; // none if it is row-major
    int64_t offset = 0;
    py::dtype dtype; // only of what Python is given

  private:
    const char *rest;

    bool starts_with(std::string_view word) const
    {
        return !strncmp(rest, word.data(), word.size());
    }

    bool eat(std::string_view word)
    {
        bool is_there = starts_with(word);
        rest += is_there ? word.size() : 0;
        return is_there;
    }

    int64_t extent()
    {
        return eat("?") ? DYNAMIC : strtoll(rest, const_cast<char **>(&rest), 10);
    }

    void read_layout()
    {
        for (; strides.size() < sizes.size(); eat(", "))
            strides.push_back(extent());
        if (eat("], offset: "))
            offset = extent();
    }
};

inline const char *next_entry(const char *entry)
{
    return entry + strlen(entry) + 1;
}

struct Signature {
    std::string name;
    std::vector<Type> params, results;

    explicit Signature(const char *line) : name(line + 1)
    {
        for (line = next_entry(line); *line && *line != ROLE_FUNCTION && *line != ROLE_CALLBACK;
             line = next_entry(line))
            (*line == ROLE_RESULT ? results : params).emplace_back(*line, line + 1);
    }

    // `given` is the list whose values go to Python.
    void prepare(std::vector<Type> &given) const
    {
        for (const std::vector<Type> *types : {&params, &results})
            for (const Type &type : *types)
                if (!type.element)
                    throw py::type_error("'" + name + "' passes " + type.text +
                                         ", which is not a number or an array of numbers");
        for (Type &type : given)
            type.dtype = type.element->dtype();
    }

    std::string text() const
    {
        auto list = [](const std::vector<Type> &types) {
            std::string joined;
            for (const Type &type : types)
                joined += (joined.empty() ? "" : ", ") + type.text;
            return "(" + joined + ")";
        };
        return name + list(params) + " -> " + list(results);
    }
};

// Names a value in messages.
struct Subject {
    const Signature &signature;
    const Type &type;

    [[noreturn]] void refuse(PyObject *kind, const std::string &reason) const
    {
        bool is_result = type.role == ROLE_RESULT;
        auto number = &type - (is_result ? signature.results : signature.params).data() + 1;
        std::string message = (is_result ? "result " : "argument ") + std::to_string(number) +
                              " of '" + signature.name + "', " + type.text + ", " + reason;
        PyErr_SetString(kind, message.c_str());
        throw py::error_already_set();
    }
};

#endif
