// The common parts of <utility>, <array>, <algorithm> and <functional>. NVRTC itself has std::move,
// std::forward and std::initializer_list. Layouts are the host's, so these types can be a kernel's arguments.
#pragma once

#include <warpbook/device/traits.h>

namespace std {

template <class _T> constexpr void swap(_T &__a, _T &__b) {
    _T __kept = static_cast<_T &&>(__a);
    __a = static_cast<_T &&>(__b);
    __b = static_cast<_T &&>(__kept);
}

template <class _T> constexpr const _T &min(const _T &__a, const _T &__b) {
    return __b < __a ? __b : __a;
}
template <class _T> constexpr const _T &max(const _T &__a, const _T &__b) {
    return __a < __b ? __b : __a;
}
template <class _T, class _Less> constexpr const _T &min(const _T &__a, const _T &__b, _Less __less) {
    return __less(__b, __a) ? __b : __a;
}
template <class _T, class _Less> constexpr const _T &max(const _T &__a, const _T &__b, _Less __less) {
    return __less(__a, __b) ? __b : __a;
}
template <class _T> constexpr _T min(initializer_list<_T> __list) {
    _T __best = *__list.begin();
    for (const _T &__item : __list)
        __best = std::min(__best, __item);
    return __best;
}
template <class _T> constexpr _T max(initializer_list<_T> __list) {
    _T __best = *__list.begin();
    for (const _T &__item : __list)
        __best = std::max(__best, __item);
    return __best;
}
template <class _T> constexpr const _T &clamp(const _T &__value, const _T &__low, const _T &__high) {
    return std::min(std::max(__value, __low), __high);
}

template <class _T, class _U> struct pair {
    using first_type = _T;
    using second_type = _U;
    _T first;
    _U second;
    constexpr pair() : first(), second() {}
    constexpr pair(const _T &__first, const _U &__second) : first(__first), second(__second) {}
    constexpr pair(const pair &) = default;
    // Not defaulted, since the host's pair is not trivially copyable.
    constexpr pair &operator=(const pair &__other) {
        first = __other.first;
        second = __other.second;
        return *this;
    }
    template <class _A, class _B>
    constexpr pair(const pair<_A, _B> &__other) : first(__other.first), second(__other.second) {}
    // clang-format off
    friend constexpr bool operator==(const pair &__a, const pair &__b) { return __a.first == __b.first && __a.second == __b.second; }
    friend constexpr bool operator!=(const pair &__a, const pair &__b) { return !(__a == __b); }
    friend constexpr bool operator>(const pair &__a, const pair &__b) { return __b < __a; }
    // clang-format on
    friend constexpr bool operator<(const pair &__a, const pair &__b) {
        return __a.first < __b.first || (!(__b.first < __a.first) && __a.second < __b.second);
    }
};
template <class _T, class _U> pair(_T, _U) -> pair<_T, _U>;
template <class _T, class _U> constexpr pair<_T, _U> make_pair(_T __first, _U __second) {
    return {__first, __second};
}

// An array of no elements does not compile here, and so goes to nvcc.
template <class _T, size_t _Size> struct array {
    using value_type = _T;
    using size_type = size_t;
    _T __items[_Size];
    // clang-format off
    constexpr _T &operator[](size_t __i) { return __items[__i]; }
    constexpr const _T &operator[](size_t __i) const { return __items[__i]; }
    constexpr _T *data() { return __items; }
    constexpr const _T *data() const { return __items; }
    constexpr _T *begin() { return __items; }
    constexpr const _T *begin() const { return __items; }
    constexpr _T *end() { return __items + _Size; }
    constexpr const _T *end() const { return __items + _Size; }
    constexpr _T &front() { return __items[0]; }
    constexpr const _T &front() const { return __items[0]; }
    constexpr _T &back() { return __items[_Size - 1]; }
    constexpr const _T &back() const { return __items[_Size - 1]; }
    constexpr size_t size() const { return _Size; }
    constexpr bool empty() const { return false; }
    // clang-format on
    constexpr void fill(const _T &__value) {
        for (_T &__item : __items)
            __item = __value;
    }
};
template <class _T, class... _Rest> array(_T, _Rest...) -> array<_T, 1 + sizeof...(_Rest)>;

template <class _T, size_t _Size> constexpr size_t size(const _T (&)[_Size]) {
    return _Size;
}

#define __WB_FUNCTOR(name, sign)                                                                             \
    template <class _T = void> struct name {                                                                 \
        constexpr auto operator()(const _T &__a, const _T &__b) const {                                      \
            return static_cast<conditional_t<is_same_v<decltype(__a sign __b), bool>, bool, _T>>(            \
                __a sign __b);                                                                               \
        }                                                                                                    \
    };                                                                                                       \
    template <> struct name<void> {                                                                          \
        template <class _T, class _U> constexpr auto operator()(const _T &__a, const _U &__b) const {        \
            return __a sign __b;                                                                             \
        }                                                                                                    \
    };
// clang-format off
__WB_FUNCTOR(plus, +) __WB_FUNCTOR(minus, -) __WB_FUNCTOR(multiplies, *) __WB_FUNCTOR(divides, /)
__WB_FUNCTOR(less, <) __WB_FUNCTOR(greater, >) __WB_FUNCTOR(equal_to, ==)
// clang-format on
#undef __WB_FUNCTOR

} // namespace std
