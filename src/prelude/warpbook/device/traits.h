// The common parts of <type_traits> and <limits>.
#pragma once

#include <warpbook/device/basics.h>

namespace std {

using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::intmax_t, ::intptr_t, ::ptrdiff_t, ::size_t;
using ::int_fast16_t, ::int_fast32_t, ::int_fast64_t, ::int_fast8_t;
using ::int_least16_t, ::int_least32_t, ::int_least64_t, ::int_least8_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t, ::uintmax_t, ::uintptr_t;
using ::uint_fast16_t, ::uint_fast32_t, ::uint_fast64_t, ::uint_fast8_t;
using ::uint_least16_t, ::uint_least32_t, ::uint_least64_t, ::uint_least8_t;
using nullptr_t = decltype(nullptr);

template <class _T, _T _Value> struct integral_constant {
    using value_type = _T;
    using type = integral_constant;
    static constexpr _T value = _Value;
    constexpr operator _T() const {
        return _Value;
    }
    constexpr _T operator()() const {
        return _Value;
    }
};
template <bool _Value> using bool_constant = integral_constant<bool, _Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class...> using void_t = void;
template <class _T> _T &&declval() noexcept;

template <class _T> struct __wb_type { using type = _T; };

template <bool, class _T = void> struct enable_if {};
template <class _T> struct enable_if<true, _T> : __wb_type<_T> {};
template <bool _If, class _T = void> using enable_if_t = typename enable_if<_If, _T>::type;

template <bool, class _T, class _U> struct conditional : __wb_type<_T> {};
template <class _T, class _U> struct conditional<false, _T, _U> : __wb_type<_U> {};
template <bool _If, class _T, class _U> using conditional_t = typename conditional<_If, _T, _U>::type;

#define __WB_TRANSFORM(name, result)                                                                         \
    template <class _T> struct name : __wb_type<result> {};                                                  \
    template <class _T> using name##_t = typename name<_T>::type;

__WB_TRANSFORM(remove_const, _T)
template <class _T> struct remove_const<const _T> : __wb_type<_T> {};
__WB_TRANSFORM(remove_volatile, _T)
template <class _T> struct remove_volatile<volatile _T> : __wb_type<_T> {};
__WB_TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<_T>>)
__WB_TRANSFORM(remove_reference, _T)
template <class _T> struct remove_reference<_T &> : __wb_type<_T> {};
template <class _T> struct remove_reference<_T &&> : __wb_type<_T> {};
__WB_TRANSFORM(remove_pointer, _T)
template <class _T> struct remove_pointer<_T *> : __wb_type<_T> {};
template <class _T> struct remove_pointer<_T *const> : __wb_type<_T> {};
template <class _T> struct remove_pointer<_T *volatile> : __wb_type<_T> {};
template <class _T> struct remove_pointer<_T *const volatile> : __wb_type<_T> {};
template <class _T> _T __wb_by_value(_T);
__WB_TRANSFORM(decay, decltype(std::__wb_by_value(declval<_T>())))
template <> struct decay<void> : __wb_type<void> {};
__WB_TRANSFORM(underlying_type, __underlying_type(_T))

template <class _T, class...> struct common_type : decay<_T> {};
template <class _T, class _U, class... _Rest>
struct common_type<_T, _U, _Rest...> : common_type<decltype(true ? declval<_T>() : declval<_U>()), _Rest...> {
};
template <class... _T> using common_type_t = typename common_type<_T...>::type;

// A base that did not depend on the parameters would put its `value` in every module, as a device variable.
template <class _T, class _U> struct is_same : conditional_t<false, _T, false_type> {};
template <class _T> struct is_same<_T, _T> : conditional_t<false, _T, true_type> {};
template <class _T, class _U> constexpr bool is_same_v = is_same<_T, _U>::value;
template <class _T, class _U> struct is_base_of : bool_constant<__is_base_of(_T, _U)> {};
template <class _T, class _U> constexpr bool is_base_of_v = is_base_of<_T, _U>::value;
template <class _T, class _U> struct is_convertible : bool_constant<__is_convertible_to(_T, _U)> {};
template <class _T, class _U> constexpr bool is_convertible_v = is_convertible<_T, _U>::value;
template <class _T, class... _U> constexpr bool __wb_is_any = (is_same_v<remove_cv_t<_T>, _U> || ...);

#ifdef __cpp_char8_t
using __wb_char8 = char8_t;
#else
using __wb_char8 = unsigned char;
#endif

#define __WB_PROPERTY(name, ...)                                                                             \
    template <class _T> struct name : bool_constant<(__VA_ARGS__)> {};                                       \
    template <class _T> constexpr bool name##_v = name<_T>::value;

__WB_PROPERTY(is_void, __wb_is_any<_T, void>)
__WB_PROPERTY(is_floating_point, __wb_is_any<_T, float, double, long double>)
__WB_PROPERTY(is_unsigned, __wb_is_any<_T, bool, unsigned char, char16_t, char32_t, unsigned short, unsigned,
                                       unsigned long, unsigned long long, unsigned __int128, __wb_char8> ||
                               (__wb_is_any<_T, char> && CHAR_MIN == 0) ||
                               (__wb_is_any<_T, wchar_t> && wchar_t(-1) > 0))
__WB_PROPERTY(is_integral,
              is_unsigned_v<_T> ||
                  __wb_is_any<_T, char, signed char, wchar_t, short, int, long, long long, __int128>)
__WB_PROPERTY(is_arithmetic, is_integral_v<_T> || is_floating_point_v<_T>)
__WB_PROPERTY(is_signed, is_arithmetic_v<_T> && !is_unsigned_v<_T>)
__WB_PROPERTY(is_const, !is_same_v<_T, remove_const_t<_T>>)
__WB_PROPERTY(is_reference, !is_same_v<_T, remove_reference_t<_T>>)
__WB_PROPERTY(is_pointer, !is_same_v<_T, remove_pointer_t<_T>>)
__WB_PROPERTY(is_enum, __is_enum(_T))
__WB_PROPERTY(is_class, __is_class(_T))
__WB_PROPERTY(is_trivially_copyable, __is_trivially_copyable(_T))

// Each pair of integer types, signed and unsigned.
template <class _T> struct make_signed {};
template <class _T> struct make_unsigned {};
template <class _T> using make_signed_t = typename make_signed<_T>::type;
template <class _T> using make_unsigned_t = typename make_unsigned<_T>::type;
#define __WB_SIGNS(base)                                                                                     \
    template <> struct make_signed<signed base> : __wb_type<signed base> {};                                 \
    template <> struct make_signed<unsigned base> : __wb_type<signed base> {};                               \
    template <> struct make_unsigned<signed base> : __wb_type<unsigned base> {};                             \
    template <> struct make_unsigned<unsigned base> : __wb_type<unsigned base> {}
__WB_SIGNS(char);
__WB_SIGNS(short);
__WB_SIGNS(int);
__WB_SIGNS(long);
__WB_SIGNS(long long);
__WB_SIGNS(__int128);

// For other types it stays incomplete, so that nvcc gets the code, with the real header.
template <class _T, class = void> struct __wb_limits;
template <class _T> struct numeric_limits : __wb_limits<remove_cv_t<_T>> {};

#define __WB_LIMIT(name, ...)                                                                                \
    static constexpr _T name() noexcept {                                                                    \
        return static_cast<_T>(__VA_ARGS__);                                                                 \
    }

template <class _T> struct __wb_limits<_T, enable_if_t<is_integral_v<_T> && sizeof(_T) <= sizeof(long)>> {
    static constexpr bool is_specialized = true, is_integer = true, is_exact = true,
                          is_signed = is_signed_v<_T>;
    static constexpr bool has_infinity = false, has_quiet_NaN = false;
    static constexpr int digits = is_same_v<_T, bool> ? 1 : CHAR_BIT * sizeof(_T) - is_signed;
    __WB_LIMIT(max, ~0ULL >> (64 - digits))
    __WB_LIMIT(min, is_signed ? -1 - static_cast<long long>(max()) : 0)
    __WB_LIMIT(lowest, min())
    __WB_LIMIT(epsilon, 0)
    __WB_LIMIT(infinity, 0)
    __WB_LIMIT(quiet_NaN, 0)
    __WB_LIMIT(denorm_min, 0)
};

template <class _T> struct __wb_limits<_T, enable_if_t<__wb_is_any<_T, float, double>>> {
    static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_signed = true;
    static constexpr bool has_infinity = true, has_quiet_NaN = true;
    static constexpr bool __is_float = is_same_v<_T, float>;
    static constexpr int digits = __is_float ? FLT_MANT_DIG : DBL_MANT_DIG;
    __WB_LIMIT(max, __is_float ? FLT_MAX : DBL_MAX)
    __WB_LIMIT(min, __is_float ? FLT_MIN : DBL_MIN)
    __WB_LIMIT(lowest, -max())
    __WB_LIMIT(epsilon, __is_float ? FLT_EPSILON : DBL_EPSILON)
    __WB_LIMIT(infinity, INFINITY)
    __WB_LIMIT(quiet_NaN, NAN)
    __WB_LIMIT(denorm_min, __is_float ? FLT_TRUE_MIN : DBL_TRUE_MIN)
};

#undef __WB_TRANSFORM
#undef __WB_PROPERTY
#undef __WB_SIGNS
#undef __WB_LIMIT

} // namespace std
