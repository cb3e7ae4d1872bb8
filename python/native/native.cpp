// The module tjit._native; _native.pyi has its types. The headers beside it are its parts, in one
// unit since each unit takes seconds to read pybind11.
#include "function.h"

#include <pybind11/stl.h>

namespace
{

void define(const py::object &owner, const py::dict &callbacks, const py::dict &addresses)
{
    auto &module = owner.cast<Module &>();
    module.owner = owner;
    for (auto [name, function] : callbacks)
        module.callbacks.emplace(name.cast<std::string>(), Callback{&module, function, {}});
    for (auto [name, address] : addresses)
        module.addresses.emplace(name.cast<std::string>(),
                                 reinterpret_cast<void *>(address.cast<uintptr_t>()));
}

py::list names(const Module &module)
{
    py::list list;
    for (const auto &each : module.functions)
        list.append(decode(each.first.c_str()));
    return list;
}

// A function that Python cannot call says so when it is called, so that listing members is safe.
py::object find_function(Context &context, Module &module, const std::string &name)
{
    module.open();
    auto line = module.functions.find(name);
    if (line == module.functions.end())
        return py::none();
    Function function(module, line->second);
    try {
        function.prepare(context);
    } catch (const py::type_error &error) {
        function.refusal = error.what();
    }
    py::object object = py::cast(std::move(function));
    object.attr("_owner") = module.owner;
    return object;
}

py::tuple stats(const Module &module)
{
    const tjit_stats *s = tjit_module_stats(module.open());
    return py::make_tuple(s->ops, s->read_ns, s->compile_ns, s->code_bytes, s->misses,
                          s->rewritten != 0);
}

py::list profile(const Module &module)
{
    std::vector<tjit_site> sites;
    auto add = [](void *user, const tjit_site *site) {
        static_cast<std::vector<tjit_site> *>(user)->push_back(*site);
    };
    tjit_module_profile(module.open(), add, &sites);
    py::list list;
    for (const tjit_site &s : sites)
        list.append(py::make_tuple(
            static_cast<int>(s.kind), decode(s.name), decode(s.function), s.line, s.column, s.depth,
            s.calls, s.trips, s.total_ticks, s.own_ticks,
            py::make_tuple(decode(s.location.file), s.location.line, s.location.column)));
    return list;
}

} // namespace

PYBIND11_MODULE(_native, m) // NOLINT(misc-use-anonymous-namespace)
{
    py::detail::npy_api::get(); // imports NumPy now, and not under a lock at some call
    m.attr("VERSION") = tjit_version();
    m.attr("ALLOW_GENERATOR") = +TJIT_CONTEXT_ALLOW_GENERATOR;
    m.attr("CHECK_BOUNDS") = +TJIT_CONTEXT_CHECK_BOUNDS;
    m.attr("FILL_ELIDED") = +TJIT_CONTEXT_FILL_ELIDED;
    m.attr("ALL_THREADS") = +TJIT_ALL_THREADS;
    m.attr("GDB") = +TJIT_COMPILE_GDB;
    m.attr("PERF_MAP") = +TJIT_COMPILE_PERF_MAP;
    m.attr("PROFILE") = +TJIT_COMPILE_PROFILE;
    m.attr("LENT") = +TJIT_COMPILE_LENT;

    py::class_<Module>(m, "Code", py::module_local())
        .def(py::init<>())
        .def("define", define)
        .def("initialize", &Module::initialize)
        .def("close", &Module::close)
        .def("names", names)
        .def("stats", stats)
        .def("profile", profile);

    py::class_<Function>(m, "Function", py::module_local(), py::dynamic_attr(),
                         "A compiled function. It releases the GIL while it runs.")
        .def("__call__", [](Function &self, const py::args &values) { return self.call(values); })
        .def("__repr__", [](const Function &self) {
            return decode(("<tjit.Function " + self.signature.text() + ">").c_str());
        });

    py::class_<Context>(m, "Context", py::module_local())
        .def(py::init<uint64_t, const std::string &, int64_t, uint64_t, const Strings &,
                      const Strings &, const Strings &>())
        .def("compile", &Context::compile)
        .def("load", &Context::load)
        .def("find_function", find_function)
        .def("take_warnings", &Context::take_warnings);
}
