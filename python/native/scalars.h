// Python's numbers, in and out. Every target is little-endian.
#ifndef TJ_PYTHON_SCALARS_H
#define TJ_PYTHON_SCALARS_H

#include "signature.h"

template <class Number> Number load(const void *at)
{
    Number number;
    memcpy(&number, at, sizeof number);
    return number;
}

[[noreturn]] inline void refuse_scalar(const Subject &subject, py::handle value)
{
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_TypeError))
        throw py::error_already_set();
    PyErr_Clear();
    subject.refuse(PyExc_TypeError,
                   std::string("cannot be of type ") + Py_TYPE(value.ptr())->tp_name);
}

// A signless integer takes whatever fits as signed or as unsigned.
inline int64_t integer_bits(const Subject &subject, py::handle value)
{
    const Element &element = *subject.type.element;
    auto number = py::reinterpret_steal<py::object>(PyNumber_Index(value.ptr()));
    if (!number)
        refuse_scalar(subject, value);
    int unused_bits = element.takes('?') ? 63 : 64 - 8 * static_cast<int>(element.size_bytes);
    int overflow = 0;
    int64_t bits = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
    if (islower(element.code()) && !overflow && bits >= INT64_MIN >> unused_bits &&
        bits <= INT64_MAX >> unused_bits)
        return bits;
    uint64_t magnitude = PyLong_AsUnsignedLongLong(number.ptr());
    if (!islower(element.codes.back()) && !PyErr_Occurred() &&
        magnitude <= UINT64_MAX >> unused_bits)
        return static_cast<int64_t>(magnitude);
    PyErr_Clear();
    subject.refuse(PyExc_OverflowError, "cannot hold " + std::string(py::str(number)));
}

inline void put_float(const Subject &subject, py::handle value, void *at)
{
    const Element &element = *subject.type.element;
    bool is_complex = element.takes('F') || element.takes('D');
    Py_complex number = is_complex ? PyComplex_AsCComplex(value.ptr())
                                   : Py_complex{PyFloat_AsDouble(value.ptr()), 0};
    if (PyErr_Occurred())
        refuse_scalar(subject, value);
    const float singles[] = {static_cast<float>(number.real), static_cast<float>(number.imag)};
    if (element.size_bytes == 2) {
        py::array half = py::module_::import("numpy").attr("array")(number.real, element.dtype());
        memcpy(at, half.data(), 2);
    } else if (element.align_bytes() == sizeof(float)) {
        memcpy(at, singles, element.size_bytes);
    } else {
        memcpy(at, &number, element.size_bytes);
    }
}

inline void put_scalar(const Subject &subject, py::handle value, int64_t *words)
{
    char code = subject.type.element->code();
    if (strchr("fdeEFD", code))
        put_float(subject, value, words);
    else if (code == POINTER_CODE && value.is_none())
        *words = 0;
    else if (code == '?' && !PyLong_Check(value.ptr()) &&
             py::isinstance(value, py::module_::import("numpy").attr("bool_")))
        *words = PyObject_IsTrue(value.ptr());
    else
        *words = integer_bits(subject, value);
}

inline py::object get_scalar(const Type &type, const char *at)
{
    switch (type.element->code()) {
    case '?': return py::bool_(*at & 1);
    case 'b': return py::int_(load<int8_t>(at));
    case 'h': return py::int_(load<int16_t>(at));
    case 'i': return py::int_(load<int32_t>(at));
    case 'l': return py::int_(load<int64_t>(at));
    case 'B': return py::int_(load<uint8_t>(at));
    case 'H': return py::int_(load<uint16_t>(at));
    case 'I': return py::int_(load<uint32_t>(at));
    case 'L':
    case POINTER_CODE: return py::int_(load<uint64_t>(at));
    case 'f': return py::float_(load<float>(at));
    case 'd': return py::float_(load<double>(at));
    default:
        py::bytes bytes(at, type.element->size_bytes);
        return py::module_::import("numpy").attr("frombuffer")(bytes, type.dtype).attr("item")();
    }
}

#endif
