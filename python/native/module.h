// Compiled code, and the one way in which it is entered.
#ifndef TJ_PYTHON_MODULE_H
#define TJ_PYTHON_MODULE_H

#include "signature.h"

extern "C" {
#include "attempt.h"
}

#include <map>
#include <optional>

struct Module;

struct Callback {
    Module *module;
    py::handle function; // the owner keeps it, where the collector of cycles can see it
    std::optional<Signature> signature;
};

// Not a destructor's job: a thread that asks for the GIL while Python ends is unwound.
template <class Job> void without_gil(const Job &job)
{
    PyThreadState *state = PyEval_SaveThread();
    job();
    PyEval_RestoreThread(state);
}

// File names and excerpts may be in any encoding.
inline py::str decode(const char *text)
{
    return py::bytes(text ? text : "").attr("decode")("utf-8", "replace");
}

[[noreturn]] inline void raise(const py::object &exception)
{
    PyErr_SetObject(reinterpret_cast<PyObject *>(Py_TYPE(exception.ptr())), exception.ptr());
    throw py::error_already_set();
}

struct Call : Attempt {
    std::exception_ptr exception; // from a callback
};

struct Module {
    py::handle owner; // the Python object that this is part of
    tjit_module *code = nullptr;
    std::map<std::string, void *, std::less<>> addresses;
    std::map<std::string, Callback, std::less<>> callbacks;
    std::map<std::string, const char *, std::less<>> functions; // their lines of the interface
    bool tracks_blocks = false;
    bool has_own_threads = false; // OpenMP's or async's, which cannot be left behind
    std::exception_ptr exception; // from a callback that could not abandon its call

    tjit_module *open() const
    {
        if (!code)
            throw py::value_error("the module has been freed");
        return code;
    }

    void run(tjit_packed_function function, void **arguments)
    {
        tjit_module *module = open();
        Call call{};
        without_gil([&] {
            if (has_own_threads)
                function(arguments);
            else
                run_attempt(&call, module, function, arguments);
        });
        std::unique_ptr<char, void (*)(void *)> message(call.message, free);
        if (call.exception)
            std::rethrow_exception(call.exception);
        if (call.is_abandoned)
            raise(owner.attr("explain")(decode(call.message)));
    }

    void raise_deferred()
    {
        if (exception)
            std::rethrow_exception(std::exchange(exception, nullptr));
    }

    void read_interface()
    {
        const auto *entry = static_cast<const char *>(tjit_module_lookup(code, BINDING_INTERFACE));
        if (!entry)
            throw py::value_error("the module was not saved from Python");
        for (; *entry; entry = next_entry(entry)) {
            auto callback = *entry == ROLE_CALLBACK ? callbacks.find(entry + 1) : callbacks.end();
            if (*entry == ROLE_FUNCTION)
                functions.emplace(entry + 1, entry);
            if (callback == callbacks.end())
                continue;
            Signature &signature = callback->second.signature.emplace(entry);
            signature.prepare(signature.params);
        }
    }

    void initialize()
    {
        void *arguments[] = {code};
        run([](void **at) { tjit_module_initialize(static_cast<tjit_module *>(*at)); }, arguments);
        raise_deferred();
    }

    void close()
    {
        tjit_module *module = std::exchange(code, nullptr);
        if (module)
            without_gil([&] { tjit_module_free(module); });
    }
};

#endif
