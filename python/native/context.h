// A context of the library, which one thread uses at a time.
#ifndef TJ_PYTHON_CONTEXT_H
#define TJ_PYTHON_CONTEXT_H

#include "callback.h"

extern "C" {
#include "api/binding.h"
}

using Strings = std::vector<std::string>;

inline std::vector<const char *> pointers_to(const Strings &strings)
{
    std::vector<const char *> pointers;
    pointers.reserve(strings.size());
    for (const std::string &string : strings)
        pointers.push_back(string.c_str());
    return pointers;
}

class Context
{
  public:
    Context(uint64_t flags, const std::string &cpu, int64_t threads, uint64_t elided_seed,
            const Strings &extensions, const Strings &packs, const Strings &libraries)
    {
        auto extension_names = pointers_to(extensions), pack_names = pointers_to(packs);
        tjit_context_options options{};
        options.size = sizeof options;
        options.flags = flags | TJIT_CONTEXT_NO_UNWIND_TABLES;
        options.cpu = cpu.empty() ? nullptr : cpu.c_str();
        options.threads = threads;
        options.elided_seed = elided_seed;
        options.extensions = extension_names.data();
        options.num_extensions = extensions.size();
        options.packs = pack_names.data();
        options.num_packs = packs.size();
        options.report = report;
        options.resolve = resolve;
        options.user = this;
        tjit_context *created = nullptr;
        check(tjit_context_create(&options, &created));
        context.reset(created);
        for (const std::string &library : libraries)
            check(tjit_context_load_library(created, library.c_str()));
    }

    // Returns the saved module, if it `saves`.
    py::bytes compile(Module &module, const py::bytes &program, const std::string &name, int level,
                      uint64_t flags, bool saves)
    {
        std::string_view text = program;
        std::vector<const char *> callbacks;
        callbacks.reserve(module.callbacks.size());
        for (const auto &each : module.callbacks)
            callbacks.push_back(each.first.c_str());
        Binding binding = {callbacks.data(), callbacks.size()};
        Saved saved;
        tjit_compile_options options = options_for(name, flags);
        options.level = static_cast<tjit_level>(TJIT_O0 + level);
        options.dumps = saves ? TJIT_DUMP_SAVED : 0;
        options.dump = Saved::add;
        options.user = &saved;
        tj_context_bind(context.get(), &binding);
        link(module, [&] {
            return tjit_compile(context.get(), text.data(), text.size(), &options, &module.code);
        });
        if (saved.is_cut)
            throw std::bad_alloc();
        return saved.bytes;
    }

    void load(Module &module, const py::bytes &saved, const std::string &name, uint64_t flags)
    {
        std::string_view bytes = saved;
        tjit_compile_options options = options_for(name, flags);
        link(module, [&] {
            return tjit_load(context.get(), bytes.data(), bytes.size(), &options, &module.code);
        });
    }

    tjit_packed_function look_up(Module &module, const std::string &name)
    {
        tjit_packed_function packed = nullptr;
        check(tjit_module_lookup_packed(module.open(), context.get(), name.c_str(), &packed));
        return packed;
    }

    Strings take_warnings()
    {
        return std::exchange(warnings, {});
    }

  private:
    struct Saved {
        std::string bytes;
        bool is_cut = false;

        static void add(void *user, tjit_dump, const void *piece, size_t size_bytes)
        {
            auto *self = static_cast<Saved *>(user);
            try {
                self->bytes.append(static_cast<const char *>(piece), size_bytes);
            } catch (const std::bad_alloc &) {
                self->is_cut = true;
            }
        }
    };

    std::unique_ptr<tjit_context, void (*)(tjit_context *)> context{nullptr, tjit_context_free};
    Module *linking = nullptr;
    Strings warnings;
    tjit_diagnostic error{};
    std::string message, file, origin; // of that

    static tjit_compile_options options_for(const std::string &name, uint64_t flags)
    {
        tjit_compile_options options{};
        options.size = sizeof options;
        options.flags = flags;
        options.name = name.c_str();
        return options;
    }

    template <class Make> void link(Module &module, const Make &make)
    {
        tjit_status status = TJIT_OK;
        linking = &module;
        without_gil([&] { status = make(); });
        linking = nullptr;
        tj_context_bind(context.get(), nullptr);
        check(status);
        module.read_interface();
    }

    void check(tjit_status status) const
    {
        if (status == TJIT_OK)
            return;
        if (status == TJIT_ERR_MEMORY)
            throw std::bad_alloc();
        const tjit_place &place = error.place;
        raise(py::module_::import("tjit._errors")
                  .attr("from_diagnostic")(
                      static_cast<int>(status), decode(message.c_str()),
                      py::make_tuple(decode(file.c_str()), place.line, place.column),
                      py::bytes(place.excerpt), place.excerpt_column,
                      py::make_tuple(decode(origin.c_str()), error.location.line,
                                     error.location.column)));
    }

    static void report(void *user, const tjit_diagnostic *diagnostic)
    {
        auto *self = static_cast<Context *>(user);
        if (diagnostic->severity == TJIT_SEVERITY_WARNING)
            self->warnings.emplace_back(diagnostic->message);
        if (diagnostic->severity != TJIT_SEVERITY_ERROR)
            return;
        self->error = *diagnostic;
        self->message = diagnostic->message;
        self->file = diagnostic->file;
        self->origin = diagnostic->location.file ? diagnostic->location.file : "";
    }

    static void *resolve(void *user, const char *name)
    {
        Module *module = static_cast<Context *>(user)->linking;
        if (!module)
            return nullptr;
        std::string_view symbol = name, prefix = BINDING_HANDLE_PREFIX;
        auto starts_with = [&](std::string_view start) { return symbol.rfind(start, 0) == 0; };
        module->tracks_blocks |= symbol == BINDING_FREE;
        module->has_own_threads |= starts_with("__kmpc_") || starts_with("mlirAsyncRuntime");
        if (symbol == BINDING_CALL)
            return reinterpret_cast<void *>(call_back);
        if (starts_with(prefix)) {
            auto callback = module->callbacks.find(symbol.substr(prefix.size()));
            return callback == module->callbacks.end() ? nullptr : &callback->second;
        }
        auto address = module->addresses.find(symbol);
        return address == module->addresses.end() ? find_hook(name) : address->second;
    }
};

#endif
