#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/mapping/codec.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace hbdao {

/// A value as its `Codec` spells it, such as an enumerator's name or a time in ISO 8601.
/// Throws `Exception` for a value that no cell could hold, such as 30 February.
template <Encodable T>
std::string to_text(const T& value) {
  const auto text = Codec<T>::encode(value);
  if constexpr (requires { text.has_value(); }) {
    if (!text.has_value()) {
      throw Exception(Error(Errc::invalid_argument, "value has no text"));
    }
    return std::string(std::string_view(*text));
  } else {
    return std::string(std::string_view(text));
  }
}

/// The inverse, for a form's field or an argument. Fails with `Errc::invalid_argument`.
template <Encodable T>
Result<T> from_text(std::string_view text) {
  if (std::optional<T> value = Codec<T>::decode(text)) {
    return std::move(*value);
  }
  const Error error = Error(Errc::invalid_argument, "text does not parse").with("text", text);
  if constexpr (requires { Codec<T>::name; }) {
    return error.with("expected", Codec<T>::name);
  } else {
    return error;
  }
}

}  // namespace hbdao
