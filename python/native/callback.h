// Calls from compiled code to Python.
#ifndef TJ_PYTHON_CALLBACK_H
#define TJ_PYTHON_CALLBACK_H

#include "arrays.h"
#include "module.h"
#include "scalars.h"

#include <unistd.h>

// Python may keep an array for longer than the program keeps its memref, so it gets a copy. Only
// the elements that it changes go back: the memref may be constant, or be in use by other threads.
class CallbackArguments
{
  public:
    CallbackArguments(const Signature &signature, int64_t *&words) : values(signature.params.size())
    {
        size_t index = 0;
        for (const Type &type : signature.params) {
            values[index++] = type.form == Type::SCALAR
                                  ? get_scalar(type, reinterpret_cast<char *>(words))
                                  : lend(type, words);
            words += type.num_words();
        }
    }

    void write_back() const
    {
        for (const Loan &loan : loans) {
            const char *before = loan.before.get();
            const char *after = static_cast<const char *>(loan.elements.data());
            int64_t step = loan.memref.element_bytes;
            loan.memref.walk([&](char *at) {
                if (memcmp(before, after, step) != 0)
                    memcpy(at, after, step);
                before += step;
                after += step;
            });
        }
    }

    py::tuple values;

  private:
    struct Loan {
        View memref;
        Block before;
        py::array elements;
    };

    std::vector<Loan> loans;

    py::object lend(const Type &type, const int64_t *words)
    {
        View view{};
        view_memref(type, words, view);
        py::array array = copy_array(type, view);
        if (type.role == ROLE_READ_MEMREF)
            array.attr("setflags")(false);
        if (type.role != ROLE_PARAMETER)
            return std::move(array);
        Block before = new_block(view.size_bytes());
        memcpy(before.get(), array.data(), view.size_bytes());
        loans.push_back({view, std::move(before), array});
        return array.attr("view")(); // which cannot be resized
    }
};

inline void give_array(const Subject &subject, py::handle value, int64_t *words,
                       std::vector<Block> &blocks)
{
    View view;
    py::object holder = view_array(subject, value, view);
    blocks.push_back(view.move_to_new_block());
    check_layout(subject, view);
    if (subject.type.form == Type::UNRANKED) {
        blocks.push_back(new_block((SIZES + 2 * view.rank) * sizeof *words));
        words[0] = view.rank;
        words[1] = reinterpret_cast<intptr_t>(blocks.back().get());
        words = reinterpret_cast<int64_t *>(blocks.back().get());
    }
    describe(subject.type, view, view.data, words);
}

inline void run_callback(const Callback &callback, int64_t *words, Landing *landing)
{
    const Signature &signature = *callback.signature; // NOLINT(bugprone-unchecked-optional-access)
    CallbackArguments arguments(signature, words);
    py::object returned = callback.function(*arguments.values);
    arguments.write_back();
    size_t count = signature.results.size(), index = 0;
    if (count > 1 && (!py::isinstance<py::tuple>(returned) || py::len(returned) != count))
        throw py::type_error("'" + signature.name + "' must return a tuple of " +
                             std::to_string(count) + " results");
    std::vector<Block> blocks;
    for (const Type &type : signature.results) {
        py::handle value = count > 1 ? PyTuple_GET_ITEM(returned.ptr(), index++) : returned.ptr();
        if (type.form == Type::SCALAR)
            put_scalar({signature, type}, value, words);
        else
            give_array({signature, type}, value, words, blocks);
        words += type.num_words();
    }
    for (Block &block : blocks)
        add_block(callback.module->tracks_blocks ? landing : nullptr, block.release());
}

// The program must go on, with zeros. Nothing can stand for an array, so that ends the process as a
// failed check would.
inline void defer_exception(const Callback &callback, int64_t *words)
{
    const Signature &signature = *callback.signature; // NOLINT(bugprone-unchecked-optional-access)
    if (!callback.module->exception)
        callback.module->exception = std::current_exception();
    for (const Type &type : signature.params)
        words += type.num_words();
    for (const Type &type : signature.results) {
        if (type.form != Type::SCALAR) {
            fprintf(stderr, "error: the callback '%s' gave no array\n", signature.name.c_str());
            _exit(EXIT_FAILURE);
        }
        words = std::fill_n(words, type.num_words(), 0);
    }
}

// BINDING_CALL. No object with a destructor is alive at the jump.
inline void call_back(const Callback *callback, int64_t *words)
{
    Landing *landing = suspend_attempt();
    auto *call = static_cast<Call *>(attempt_of(landing));
    PyGILState_STATE state = PyGILState_Ensure();
    try {
        run_callback(*callback, words, landing);
    } catch (const std::exception &) {
        if (call)
            call->exception = std::current_exception();
        else
            defer_exception(*callback, words);
    }
    PyGILState_Release(state);
    resume_attempt(landing);
    if (call && call->exception)
        abandon_attempt();
}

#endif
