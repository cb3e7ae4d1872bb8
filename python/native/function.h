// Calls from Python to compiled code.
#ifndef TJ_PYTHON_FUNCTION_H
#define TJ_PYTHON_FUNCTION_H

#include "arrays.h"
#include "context.h"
#include "scalars.h"

// What a call's arguments become. A memref's `allocated` is null, so the program cannot free it,
// and a result that is part of it can be told.
class Arguments
{
  public:
    Arguments(const Signature &signature, const py::tuple &values, int64_t *words, void **addresses)
        : signature(signature), words(words), addresses(addresses)
    {
        size_t index = 0;
        for (const Type &type : signature.params) {
            py::handle value = PyTuple_GET_ITEM(values.ptr(), index++);
            if (type.form != Type::SCALAR)
                add_array({signature, type}, value);
            else
                add_scalar({signature, type}, value);
        }
    }

    // A tensor is a value, so no write through another argument may reach it.
    void keep_tensors_apart()
    {
        View view, other_view;
        for (const Array &array : arrays) {
            for (const Array &other : arrays) {
                if (&other == &array || !array.type->is_tensor() ||
                    (!other.type->is_written() &&
                     (other.type->is_tensor() || !array.type->is_written())))
                    continue;
                view_memref(*array.type, array.words, view);
                view_memref(*other.type, other.words, other_view);
                auto [low, high] = view.bounds();
                auto [other_low, other_high] = other_view.bounds();
                if (low < other_high && other_low < high)
                    pass_copy(array, view);
            }
        }
    }

    void add_address(void *address)
    {
        *addresses++ = address;
    }

  private:
    struct Array {
        const Type *type;
        int64_t *words;
        py::object holder;
    };

    const Signature &signature;
    int64_t *words;
    void **addresses;
    std::vector<Array> arrays;
    std::vector<Block> blocks;
    std::vector<py::object> pointees;

    static void check_writable(const Subject &subject, bool is_writable)
    {
        if (!is_writable && subject.type.is_written())
            subject.refuse(PyExc_ValueError, "is read-only, and the function may write to it");
    }

    void add_array(const Subject &subject, py::handle value)
    {
        const Type &type = subject.type;
        View view;
        arrays.reserve(signature.params.size());
        arrays.push_back({&type, words, view_array(subject, value, view)});
        check_writable(subject, view.is_writable);
        check_layout(subject, view);
        int64_t *descriptor = words;
        if (type.form == Type::UNRANKED) {
            blocks.push_back(new_block((SIZES + 2 * view.rank) * sizeof *words));
            descriptor = reinterpret_cast<int64_t *>(blocks.back().get());
            words[0] = view.rank;
            words[1] = reinterpret_cast<intptr_t>(descriptor);
        }
        describe(type, view, nullptr, descriptor);
        for (size_t i = type.num_words(); i--;)
            add_address(words++);
    }

    void add_scalar(const Subject &subject, py::handle value)
    {
        if (subject.type.element->takes(POINTER_CODE) && !value.is_none() &&
            !PyLong_Check(value.ptr()))
            *words = address_of_buffer(subject, value);
        else
            put_scalar(subject, value, words);
        add_address(words);
        words += subject.type.num_words();
    }

    intptr_t address_of_buffer(const Subject &subject, py::handle value)
    {
        pointees.push_back(py::reinterpret_steal<py::object>(PyMemoryView_FromObject(value.ptr())));
        if (!pointees.back())
            refuse_scalar(subject, value);
        const Py_buffer *buffer = PyMemoryView_GET_BUFFER(pointees.back().ptr());
        check_writable(subject, !buffer->readonly);
        if (!PyBuffer_IsContiguous(buffer, 'C'))
            subject.refuse(PyExc_ValueError, "must be contiguous, in C's order; pass a copy");
        return reinterpret_cast<intptr_t>(buffer->buf);
    }

    void pass_copy(const Array &array, View &view)
    {
        if (array.type->is_written())
            Subject{signature, *array.type}.refuse(
                PyExc_ValueError, "is writable, and so cannot share memory with another argument");
        blocks.push_back(view.move_to_new_block());
        describe(*array.type, view, nullptr,
                 const_cast<int64_t *>(descriptor_of(*array.type, array.words)));
    }
};

// What a call's results become. An array that is an argument's, a global's or an earlier result's
// memory is copied.
class Results
{
  public:
    // They are laid out as a C struct.
    Results(const Signature &signature, const int64_t *words)
    {
        const char *start = reinterpret_cast<const char *>(words);
        size_t offset = 0;
        results.reserve(signature.results.size());
        for (const Type &type : signature.results) {
            bool is_scalar = type.form == Type::SCALAR;
            size_t align_bytes = is_scalar ? type.element->align_bytes() : sizeof *words;
            offset = (offset + align_bytes - 1) & -align_bytes;
            add(type, start + offset);
            offset += is_scalar ? type.element->size_bytes : type.num_words() * sizeof *words;
        }
    }

    py::object value()
    {
        if (results.size() < 2)
            return results.empty() ? py::none() : convert(results[0]);
        py::tuple values(results.size());
        for (size_t i = 0; i < results.size(); i++)
            values[i] = convert(results[i]);
        return std::move(values);
    }

  private:
    static constexpr int64_t GLOBAL = 0xdeadbeef;     // what MLIR puts for its allocation
    static constexpr int64_t MAX_COPIED_BYTES = 1024; // that is quicker than a capsule

    struct Result {
        const Type &type;
        const char *at;
        Block elements, descriptor;
    };

    std::vector<Result> results;

    void add(const Type &type, const char *at)
    {
        results.push_back({type, at, nullptr, nullptr});
        if (type.form == Type::SCALAR)
            return;
        const auto *words = reinterpret_cast<const int64_t *>(at);
        if (type.form == Type::UNRANKED)
            results.back().descriptor.reset(reinterpret_cast<char *>(words[1]));
        int64_t allocated = descriptor_of(type, words)[ALLOCATED];
        auto *block = reinterpret_cast<char *>(allocated);
        auto has_block = [&](const Result &result) { return result.elements.get() == block; };
        if (allocated != GLOBAL && std::none_of(results.begin(), results.end(), has_block))
            results.back().elements.reset(block);
    }

    static py::object convert(Result &result)
    {
        if (result.type.form == Type::SCALAR)
            return get_scalar(result.type, result.at);
        View view;
        view_memref(result.type, reinterpret_cast<const int64_t *>(result.at), view);
        if (result.elements && view.size_bytes() > MAX_COPIED_BYTES)
            return adopt_array(result.type, view, result.elements);
        return copy_array(result.type, view);
    }
};

class Function
{
  public:
    Function(Module &module, const char *line) : signature(line), module(module)
    {
    }

    // Until this succeeds, it cannot be called.
    void prepare(Context &context)
    {
        signature.prepare(signature.results);
        bool has_tensor = false, has_written = false;
        for (const Type &type : signature.params) {
            num_param_words += type.num_words();
            has_tensor |= type.is_tensor();
            has_written |= type.form != Type::SCALAR && type.is_written();
        }
        may_overlap = has_tensor && has_written;
        for (const Type &type : signature.results)
            num_result_words += type.num_words();
        packed = context.look_up(module, signature.name);
    }

    py::object call(const py::tuple &values)
    {
        if (!packed)
            throw py::type_error(refusal);
        if (values.size() != signature.params.size())
            throw py::type_error(signature.text() + " cannot take " +
                                 std::to_string(values.size()) +
                                 (values.size() == 1 ? " argument" : " arguments"));
        Block memory = new_block((2 * num_param_words + num_result_words + 1) * sizeof(int64_t));
        auto *results = reinterpret_cast<int64_t *>(memory.get());
        int64_t *words = results + num_result_words;
        auto **addresses = reinterpret_cast<void **>(words + num_param_words);
        Arguments arguments(signature, values, words, addresses);
        arguments.add_address(results);
        if (may_overlap)
            arguments.keep_tensors_apart();
        module.run(packed, addresses);
        Results given(signature, results);
        module.raise_deferred();
        return given.value();
    }

    Signature signature;
    std::string refusal;

  private:
    Module &module;
    tjit_packed_function packed = nullptr;
    size_t num_param_words = 0, num_result_words = 0;
    bool may_overlap = false;
};

#endif
