#pragma once

#include <hbdao/mapping/json/base64.hpp>
#include <hbdao/mapping/json/shapes.hpp>
#include <hbdao/mapping/json/tree.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>

namespace hbdao::detail::json {

/// Each function gives false for a value that would not read back.
class Writer {
 public:
  std::string out;

  template <class T>
  bool write(const T& value) {
    if constexpr (is_optional<T>) {
      return value ? write(*value) : raw("null");
    } else if constexpr (Document<T>) {
      return write_document(value);
    } else if constexpr (std::same_as<T, bool> || Numeric<T>) {
      return with_text(value, [this](std::string_view text) {
        // Parsers refuse a number that is beyond a double.
        const bool may_be_huge =
            !std::floating_point<T> && (text.size() > 300 || text.find('E') != text.npos);
        return text.ends_with("Infinity") || text == "NaN" || may_be_huge ? quoted(text)
                                                                          : raw(text);
      });
    } else if constexpr (std::same_as<T, Blob>) {
      return quoted(to_base64(Codec<Blob>::encode(value)));
    } else if constexpr (MapLike<T>) {
      return enclosed('{', '}', [&] {
        return std::ranges::all_of(value, [this](const auto& entry) {
          const auto name = [this](std::string_view text) { return property(text); };
          return with_text(entry.first, name) && write(entry.second);
        });
      });
    } else if constexpr (Container<T>) {
      using Item = typename T::value_type;
      return enclosed('[', ']', [&] {
        return std::all_of(value.begin(), value.end(),
                           [this](const Item& item) { return element(item); });
      });
    } else if constexpr (Tuple<T>) {
      return enclosed('[', ']', [&] {
        return std::apply([this](const auto&... items) { return (this->element(items) && ...); },
                          value);
      });
    } else if constexpr (SelfConverting<T>) {
      return write_document(nlohmann::json(value));
    } else if constexpr (Encodable<T>) {
      return with_text(value, [this](std::string_view text) { return quoted(text); });
    } else if constexpr (Struct<T>) {
      return enclosed('{', '}', [&] {
        return JsonMembers<T>::each(value, [this](std::string_view name, const auto& member) {
          return property(name) && write(member);
        });
      });
    } else {
      refuse_type<T>();
      return false;
    }
  }

 private:
  template <class T>
  static bool with_text(const T& value, const auto& use) {
    bool used = false;
    const auto sink = [&](std::string_view text) { used = use(text); };
    return encode_erased<T, Codec<T>>(&value, sink) && used;
  }

  bool raw(std::string_view text) {
    out += text;
    return true;
  }

  bool quoted(std::string_view text) {
    const auto is_plain = [](unsigned char c) {
      return c >= ' ' && c < 0x7F && c != '"' && c != '\\';
    };
    if (std::ranges::all_of(text, is_plain)) {
      return raw("\"") && raw(text) && raw("\"");
    }
    try {
      return raw(nlohmann::json(text).dump());
    } catch (const nlohmann::json::type_error&) {
      return false;  // It is not UTF-8.
    }
  }

  void separate() { out += out.back() == '[' || out.back() == '{' ? "" : ","; }

  bool element(const auto& item) { return separate(), write(item); }

  bool property(std::string_view name) { return separate(), quoted(name) && raw(":"); }

  bool enclosed(char opening, char closing, const auto& write_inside) {
    out += opening;
    const bool written = ++depth_ <= max_depth && write_inside();
    --depth_;
    out += closing;
    return written;
  }

  bool write_document(const nlohmann::json& document) {
    if (document.is_object()) {
      return write(document.get_ref<const nlohmann::json::object_t&>());
    }
    if (document.is_array()) {
      return write(document.get_ref<const nlohmann::json::array_t&>());
    }
    if (document.is_string()) {
      return quoted(document.get_ref<const std::string&>());
    }
    const bool is_lost = document.is_binary() || document.is_discarded() ||
                         (document.is_number_float() && !std::isfinite(document.get<double>()));
    return !is_lost && raw(document.dump());
  }

  std::size_t depth_ = 0;
};

}  // namespace hbdao::detail::json
