// How a magic's operands reach the kernel: each becomes a WbValue, whatever its C++ type.
#pragma once

struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;

namespace __wb {

// In the order of NumberType.
enum { OPAQUE, BOOL, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64 };

template <class T> constexpr int number_type() {
    if constexpr (std::is_same<T, bool>::value)
        return BOOL;
    else if constexpr (std::is_enum<T>::value)
        return number_type<std::underlying_type_t<T>>();
    else if constexpr (std::is_integral<T>::value && sizeof(T) <= 8)
        return I8 + 2 * __builtin_ctz(sizeof(T)) + std::is_unsigned<T>::value;
    else
        return std::is_same<T, float>::value ? F32 : std::is_same<T, double>::value ? F64 : OPAQUE;
}

template <class T> struct Element { static constexpr int type = number_type<T>(), lanes = 1; };

#define WB_ELEMENT(T, TYPE, LANES)                                                                           \
    template <> struct Element<T> { static constexpr int type = TYPE, lanes = LANES; };
#define WB_VECTORS(T, TYPE)                                                                                  \
    WB_ELEMENT(T##1, TYPE, 1)                                                                                \
    WB_ELEMENT(T##2, TYPE, 2) WB_ELEMENT(T##3, TYPE, 3) WB_ELEMENT(struct T##4, TYPE, 4)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
WB_VECTORS(char, I8)
WB_VECTORS(uchar, U8)
WB_VECTORS(short, I16)
WB_VECTORS(ushort, U16)
WB_VECTORS(int, I32)
WB_VECTORS(uint, U32)
WB_VECTORS(long, I64)
WB_VECTORS(ulong, U64)
WB_VECTORS(longlong, I64)
WB_VECTORS(ulonglong, U64)
WB_VECTORS(float, F32)
WB_VECTORS(double, F64)
#pragma GCC diagnostic pop
WB_ELEMENT(dim3, U32, 3)
WB_ELEMENT(__half, F16, 1)
WB_ELEMENT(__half2, F16, 2)
WB_ELEMENT(__nv_bfloat16, BF16, 1)
WB_ELEMENT(__nv_bfloat162, BF16, 2)
#undef WB_VECTORS
#undef WB_ELEMENT

template <class T, class = void> constexpr bool is_container = false;
template <class T>
constexpr bool
    is_container<T, std::void_t<decltype(std::declval<T &>().data()), decltype(std::declval<T &>().size())>> =
        true;

template <class T> T *raw(T *pointer) {
    return pointer;
}
template <class T> auto raw(const T &thrust_pointer) -> decltype(thrust_pointer.get()) {
    return thrust_pointer.get();
}

// A pointer to the operand's first element; for a number, to itself.
template <class T> auto first_of(T &operand) {
    if constexpr (std::is_array<T>::value || std::is_pointer<T>::value)
        return operand;
    else if constexpr (is_container<T>)
        return raw(operand.data());
    else
        return __builtin_addressof(operand);
}

template <class T>
using ElementOf = std::remove_cv_t<
    std::remove_all_extents_t<std::remove_pointer_t<decltype(first_of(std::declval<T &>()))>>>;

template <class T> WbValue type() {
    static_assert(!std::is_void<T>::value, "a void * has no element type: cast it, as in (float *)p");
    return {nullptr, name_of<T>(), Element<T>::type, Element<T>::lanes, sizeof(T), WB_RANK_NOTHING, {}, 0};
}

// `%buffer x float[2][3]` is read as a call of this, so the compiler checks that extents are integers.
template <class T> constexpr long long length(T extent) {
    static_assert(std::is_integral<T>::value || std::is_enum<T>::value,
                  "an extent or an index must be an integer");
    return (long long)extent;
}

template <class Reference> WbValue value(Reference &&operand) {
    using T = std::remove_reference_t<Reference>;
    static_assert(!std::is_same<std::remove_cv_t<T>, std::vector<bool>>::value,
                  "a std::vector<bool> packs its bits, so it is no array: use std::vector<char>");
    WbValue made = type<ElementOf<T>>();
    made.data = (const void *)first_of(operand);
    made.rank = 0;
    if constexpr (std::is_array<T>::value) {
        made.rank = std::rank<T>::value < 3 ? std::rank<T>::value : 3;
        made.shape[0] = std::extent<T, 0>::value;
        made.shape[1] = std::extent<T, 1>::value;
        made.shape[2] =
            made.rank == 3 ? sizeof operand / made.element_bytes / made.shape[0] / made.shape[1] : 0;
    } else if constexpr (is_container<T>) {
        made.rank = 1;
        made.shape[0] = operand.size();
    } else if constexpr (std::is_pointer<T>::value) {
        made.rank = WB_RANK_POINTER;
        warpbook_resolve(&made);
    }
    return made;
}

// An operand with a range, `p[A:B]`.
template <class T> struct Range {
    WbValue narrowed;
    const T *data() const {
        return (const T *)narrowed.data;
    }
    size_t size() const {
        return narrowed.shape[0];
    }
};

template <class T> WbValue value(Range<T> &range) {
    return range.narrowed;
}
template <class T> WbValue value(Range<T> &&range) {
    return range.narrowed;
}

template <class Reference>
auto range(Reference &&operand, const char *name, long long from, long long to, bool has_end) {
    Range<ElementOf<std::remove_reference_t<Reference>>> made = {value(operand)};
    warpbook_narrow(&made.narrowed, name, from, to, has_end);
    return made;
}

template <class... T> void magic(int index, const T &...values) {
    const WbValue all[] = {values..., WbValue{}};
    warpbook_magic(index, all, sizeof...(values));
}

struct Paused {
    Paused() {
        warpbook_pause();
    }
    ~Paused() {
        warpbook_resume();
    }
};

inline size_t length_of(const WbValue &array) {
    size_t length = 1;
    for (int index = 0; index < array.rank; index++)
        length *= array.shape[index];
    return length;
}

// The host's stand-in for a device variable, with the device's value in it.
template <class T> T &refreshed(T &symbol) {
    if constexpr (!std::is_const<T>::value) {
        Paused paused;
        cudaMemcpyFromSymbol((void *)&symbol, (const void *)&symbol, sizeof symbol, 0,
                             cudaMemcpyDeviceToHost);
    }
    return symbol;
}

// Host expressions in magics may index a buffer.
template <class T> std::remove_cv_t<T> fetch(T *array, const char *name, long long index) {
    WbValue whole = value(array);
    if (whole.rank > 0 && (size_t)index >= length_of(whole))
        warpbook_refuse("there is no %s[%lld]: %s has %zu elements.", name, index, name, length_of(whole));
    alignas(T) char bytes[sizeof(T)];
    warpbook_read(bytes, (const void *)array, index * (long long)sizeof(T), sizeof(T));
    return *reinterpret_cast<T *>(bytes);
}

// A name in an EXPR, as a kernel's argument. A bare array must be at least as long as the result.
template <class Reference> auto capture(Reference &&operand, const char *name, size_t least_length) {
    using T = std::remove_reference_t<Reference>;
    if constexpr (std::is_array<T>::value || std::is_pointer<T>::value || is_container<T>) {
        WbValue array = value(operand);
        return (decltype(first_of(operand)))warpbook_on_device(&array, name, least_length);
    } else {
        return operand;
    }
}

inline Space space(const WbValue &array, const char *name, unsigned long long seed) {
    if (array.rank == WB_RANK_POINTER)
        warpbook_refuse("%s is a pointer, so its length is unknown.\nGive a range, as in %s[0:n].", name,
                        name);
    if (length_of(array) + array.first_index > INT_MAX)
        warpbook_refuse("an expression can be run for at most %d elements, since `i` is an int.\n"
                        "Write a kernel for this one.",
                        INT_MAX);
    return {(int)length_of(array), (int)array.first_index, array.rank > 1 ? (int)array.shape[1] : 1,
            array.rank > 2 ? (int)array.shape[2] : 1, seed};
}

inline unsigned blocks_for(const Space &space) {
    return std::min((space.count + 255u) / 256, 4096u) + !space.count;
}

// What an element is compared with. A double holds any narrow integer, and 2.5 as well.
template <class T>
using Wanted =
    std::conditional_t<Element<T>::lanes == 1 && (Element<T>::type == F16 || Element<T>::type == BF16), float,
                       std::conditional_t<std::is_integral<T>::value && sizeof(T) < 8, double, T>>;

template <class T> WbValue scratch_like(const WbValue &shape) {
    WbValue made = type<T>();
    made.rank = shape.rank;
    std::copy(shape.shape, shape.shape + 3, made.shape);
    made.data = warpbook_scratch(length_of(made) * sizeof(T));
    return made;
}

} // namespace __wb

// The length of a buffer along its Kth extent.
template <class T> int extent(T &&array, int which = 0) {
    WbValue found = __wb::value(array);
    if (which < 0 || which >= found.rank)
        warpbook_refuse(found.rank > 0
                            ? "extent() was asked for extent %d of an array that has %d; they count from 0."
                            : "extent() needs a buffer or an array, and was given neither.",
                        which, found.rank);
    return (int)found.shape[which];
}

// A copy of a buffer in host memory.
template <class T>
std::vector<std::conditional_t<std::is_same<T, bool>::value, char, std::remove_cv_t<T>>> host(T *buffer) {
    WbValue found = __wb::value(buffer);
    if (found.rank <= 0)
        warpbook_refuse("host() needs a buffer, and was given another pointer.\nUse cudaMemcpy for that.");
    decltype(host(buffer)) copy(__wb::length_of(found));
    warpbook_read(copy.data(), buffer, 0, copy.size() * sizeof(T));
    return copy;
}
