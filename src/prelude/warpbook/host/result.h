// How a cell's last expression is shown. Numbers, plain structs and arrays of them go to the kernel as they
// are. What only C++ can look into, such as a map or a vector of strings, is put into words here.
#pragma once

namespace __wb {

#define WB_DETECT(name, ...)                                                                                 \
    template <class T, class = void> constexpr bool name = false;                                            \
    template <class T> constexpr bool name<T, std::void_t<__VA_ARGS__>> = true;
WB_DETECT(has_own_printer, decltype(operator<<(std::declval<std::ostream &>(), std::declval<T &>())))
WB_DETECT(is_streamable, decltype(std::declval<std::ostream &>() << std::declval<T &>()))
WB_DETECT(is_iterable, decltype(std::begin(std::declval<T &>()) != std::end(std::declval<T &>())))
WB_DETECT(is_keyed, typename T::key_type)
WB_DETECT(is_map, typename T::mapped_type)
WB_DETECT(is_tuple, decltype(std::tuple_size<T>::value))
WB_DETECT(is_optional, decltype(std::declval<T &>().has_value()), decltype(*std::declval<T &>()))
WB_DETECT(is_duration, decltype(std::chrono::duration<double>(std::declval<T &>())), typename T::period)
WB_DETECT(is_on_device, decltype(std::declval<T &>().data().get()))
#undef WB_DETECT

// A plain struct that converts to bool is not to be shown as that bool.
template <class T>
constexpr bool is_printable = is_streamable<T> && (!std::is_aggregate<T>::value || has_own_printer<T>);

template <class T>
constexpr bool is_text = std::is_convertible<T &, std::string_view>::value && !std::is_null_pointer<T>::value;

template <class T>
constexpr bool is_wide = std::is_same<T, __int128>::value || std::is_same<T, unsigned __int128>::value;

// Its `data` is null for a pointer that the host can't follow.
template <class T> std::string_view text_of(T &value) {
    if constexpr (std::is_array<T>::value) {
        return {value, strnlen(value, sizeof value)};
    } else if constexpr (std::is_pointer<T>::value) {
        Paused paused;
        cudaPointerAttributes memory = {};
        cudaPointerGetAttributes(&memory, value);
        return value && memory.type != cudaMemoryTypeDevice ? value : std::string_view();
    } else {
        return value;
    }
}

struct Words {
    enum { MAX_ELEMENTS = 24, MAX_CHARACTERS = 4000 };

    std::ostringstream out;
    bool has_hidden = false;

    // As short as reads back the same.
    template <class T> void add_floating(T value, int most_digits) {
        char text[64];
        for (int digits = std::min(6, most_digits); digits <= most_digits; digits++) {
            snprintf(text, sizeof text, "%.*Lg", digits, (long double)value);
            if ((T)strtold(text, nullptr) == value)
                break;
        }
        out << text;
    }

    void add_wide(unsigned __int128 magnitude) {
        if (magnitude >= 10)
            add_wide(magnitude / 10);
        out << (int)(magnitude % 10);
    }

    template <class T> void add_number(const T &value) {
        if constexpr (std::is_same<T, bool>::value)
            out << (value ? "true" : "false");
        else if constexpr (std::is_same<T, char>::value)
            value >= ' ' && value <= '~' ? out << '\'' << value << '\'' : out << +value;
        else if constexpr (std::is_enum<T>::value)
            out << +(std::underlying_type_t<T>)value;
        else if constexpr (std::is_floating_point<T>::value)
            add_floating(value, std::numeric_limits<T>::max_digits10);
        else if constexpr (std::is_arithmetic<T>::value)
            out << +value;
        else if constexpr (Element<T>::lanes == 1 && std::is_convertible<T, float>::value)
            add_floating((float)value, 5);
        else
            for (int lane = 0; lane < Element<T>::lanes; lane++) {
                out << (lane ? ", " : "(");
                add_number((&value.x)[lane]);
                out << (lane + 1 == Element<T>::lanes ? ")" : "");
            }
    }

    template <class T> void add_elements(T &elements) {
        size_t count = 0, shown = 0;
        out << (is_keyed<T> ? '{' : '[');
        for (const auto &element : elements) {
            if (count++ > shown || shown == MAX_ELEMENTS || out.tellp() > MAX_CHARACTERS)
                continue;
            out << (shown++ ? ", " : "");
            if constexpr (is_map<T>) {
                add(element.first);
                out << ": ";
                add(element.second);
            } else {
                add(element);
            }
        }
        if (count > shown)
            out << (shown ? ", ... " : "... ") << count << " in all";
        out << (is_keyed<T> ? '}' : ']');
    }

    template <class T, size_t... places> void add_parts(T &tuple, std::index_sequence<places...>) {
        using std::get;
        out << '(';
        ((out << (places ? ", " : ""), add(get<places>(tuple))), ...);
        out << ')';
    }

    template <class Value> void add(Value &value) {
        using T = std::remove_cv_t<Value>;
        if constexpr (Element<T>::type != OPAQUE || std::is_same<T, long double>::value) {
            add_number(const_cast<const T &>(value));
        } else if constexpr (is_wide<T>) {
            out << (value < 0 ? "-" : "");
            add_wide(value < 0 ? -(unsigned __int128)value : value);
        } else if constexpr (std::is_pointer<T>::value) {
            const char *characters = nullptr;
            if constexpr (is_text<T>)
                characters = text_of(value).data();
            characters ? out << '"' << characters << '"' : out << (const void *)value;
        } else if constexpr (is_text<Value>) {
            out << '"' << text_of(value) << '"';
        } else if constexpr (std::is_same<T, std::vector<bool>::reference>::value) {
            add_number((bool)value);
        } else if constexpr (is_duration<T>) {
            out << std::chrono::duration<double, std::milli>(value).count() << " ms";
        } else if constexpr (is_printable<Value> && !std::is_array<T>::value) {
            out << value;
        } else if constexpr (is_iterable<Value> && !is_on_device<Value>) {
            add_elements(value);
        } else if constexpr (is_tuple<T>) {
            add_parts(value, std::make_index_sequence<std::tuple_size<T>::value>());
        } else if constexpr (is_optional<Value>) {
            value.has_value() ? add(*value) : void(out << "nullopt");
        } else {
            out << "{?}";
            has_hidden = true;
        }
    }
};

template <class T> constexpr bool needs_words() {
    if constexpr (Element<T>::type != OPAQUE || is_on_device<T>)
        return false;
    else if constexpr (std::rank<T>::value > 3 || is_wide<T>)
        return true;
    else if constexpr (std::is_array<T>::value || (is_container<T> && !is_printable<T>))
        return needs_words<ElementOf<T>>() || is_iterable<ElementOf<T>> ||
               !std::is_trivially_destructible<ElementOf<T>>::value;
    else
        return is_printable<T> || is_iterable<T> || is_tuple<T> || is_optional<T> || is_duration<T>;
}

template <class T> std::string words_for(T &operand) {
    Words words;
    words.add(operand);
    if (words.has_hidden)
        words.out << "\n{?} has no operator<< to show it. Define one, or name a member.";
    return words.out.str();
}

inline WbValue text_value(std::string_view text) {
    return {text.data(), name_of<char>(), I8, 1, 1, WB_RANK_TEXT, {text.size()}, 0};
}

// %show has tables for arrays of numbers and of plain structs, even those with an operator<<.
template <class T> constexpr bool fits_table() {
    if constexpr (std::is_same<T, std::vector<bool>>::value || std::rank<T>::value > 3) {
        return false;
    } else {
        using E = ElementOf<T>;
        if (std::is_pointer<T>::value || is_on_device<T> || Element<E>::type != OPAQUE)
            return true;
        return std::is_trivially_destructible<E>::value && !is_iterable<E> &&
               (std::is_aggregate<E>::value || !needs_words<E>());
    }
}

template <class T> struct Span {
    const T *first, *last;
    const T *begin() const {
        return first;
    }
    const T *end() const {
        return last;
    }
};

// An operand of %show.
class Shown {
    std::string words;
    WbValue found;

  public:
    template <class Reference> explicit Shown(Reference &&operand) {
        if constexpr (fits_table<std::remove_cv_t<std::remove_reference_t<Reference>>>())
            found = value(operand);
        else
            found = text_value(words = words_for(operand));
    }

    // A range may lie on the device, so its elements are copied first.
    template <class T> explicit Shown(Range<T> &&range) {
        if constexpr (fits_table<T[1]>()) {
            found = range.narrowed;
        } else {
            std::vector<std::aligned_storage_t<sizeof(T), alignof(T)>> bytes(range.size());
            warpbook_read(bytes.data(), range.data(), 0, range.size() * sizeof(T));
            const T *first =
                std::is_trivially_destructible<T>::value ? (const T *)bytes.data() : range.data();
            Span<T> span = {first, first + range.size()};
            found = text_value(words = words_for(span));
        }
    }

    operator WbValue() const {
        return found;
    }
};

// A cell's last expression stands before a comma and one of these, which a void one passes by.
struct Result {
    int index;

    void show(std::string_view text) const {
        magic(index, text_value(text));
    }
};

template <class Reference> void operator,(Reference &&operand, Result result) {
    using T = std::remove_cv_t<std::remove_reference_t<Reference>>;
    if constexpr (std::is_base_of<std::ios_base, T>::value || std::is_function<T>::value) {
    } else if constexpr (std::is_same<T, cudaError_t>::value) {
        result.show(cudaGetErrorName(operand));
    } else if constexpr (std::is_pointer<T>::value) {
        if constexpr (is_text<T>)
            if (text_of(operand).data())
                return result.show(operand);
        using Target = std::remove_cv_t<std::remove_pointer_t<T>>;
        magic(result.index,
              WbValue{(const void *)operand, name_of<Target>(), OPAQUE, 1, 0, WB_RANK_POINTER, {}, 0});
    } else if constexpr (is_text<T>) {
        result.show(text_of(operand));
    } else if constexpr (needs_words<T>()) {
        result.show(words_for(operand));
    } else {
        magic(result.index, value(operand));
    }
}

} // namespace __wb
