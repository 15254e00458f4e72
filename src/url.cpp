#include "url.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <utility>

namespace hbdao {
namespace {

/// Splits at the first `separator`, which belongs to neither half.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const auto at = text.find(separator);
  return {text.substr(0, at), at == std::string_view::npos ? "" : text.substr(at + 1)};
}

std::optional<std::string> percent_decode(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        return std::nullopt;
      }
      i += 2;
    }
    if (byte == 0) {
      return std::nullopt;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

std::optional<std::string> Url::take(const std::string& name) {
  auto parameter = parameters.extract(name);
  return parameter ? std::optional(std::move(parameter.mapped())) : std::nullopt;
}

Result<std::optional<std::size_t>> Url::take_choice(const std::string& name,
                                                    std::initializer_list<std::string_view> words) {
  const auto value = take(name);
  if (!value) {
    return std::nullopt;
  }
  std::string allowed;
  for (const std::string_view& word : words) {
    if (boost::algorithm::iequals(word, *value, std::locale::classic())) {
      return static_cast<std::size_t>(&word - words.begin());
    }
    allowed.append(allowed.empty() ? "use " : " or ").append(word);
  }
  return bad_parameter(name, *value, allowed);
}

Error bad_parameter(std::string_view name, std::string_view value, std::string_view hint) {
  return Error(Errc::invalid_url, "URL parameter has a bad value")
      .with("parameter", name)
      .with("value", value)
      .with_hint(hint);
}

Result<void> refuse_parameters(const Url& url, std::string_view known) {
  if (url.parameters.empty()) {
    return {};
  }
  return Error(Errc::invalid_url, "URL has an unknown parameter")
      .with("parameter", url.parameters.begin()->first)
      .with_hint(url.scheme + ":// takes " + std::string(known));
}

Result<void> take_option(Url& url, const std::string& name, std::string& option) {
  auto value = url.take(name);
  if (value && !option.empty() && option != *value) {
    return Error(Errc::invalid_argument, "URL and Options disagree")
        .with("parameter", name)
        .with("url", *value)
        .with("options", option);
  }
  if (value) {
    option = std::move(*value);
  }
  return {};
}

Result<Url> parse_url(std::string_view text) {
  const auto refuse = [text](std::string_view why) {
    // The parameters, and what precedes an @, may hold a password.
    const auto start = text.rfind('@') + 1;
    const auto end = std::max(std::min(text.find('?'), text.size()), start);
    return Error(Errc::invalid_url, why).with("url", text.substr(start, end - start));
  };
  const auto bad_escape = [&] {
    return refuse("URL has a bad percent escape").with_hint("write a percent sign as %25");
  };
  const auto scheme_end = text.find("://");
  if (scheme_end == std::string_view::npos || scheme_end == 0) {
    return refuse("URL has no scheme").with_hint(url_forms);
  }
  Url url;
  for (const char c : text.substr(0, scheme_end)) {
    url.scheme += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }

  auto [location, query] = cut(text.substr(scheme_end + 3), '?');
  const auto path_start = std::min(location.find('/'), location.size());
  auto authority = percent_decode(location.substr(0, path_start));
  auto path = percent_decode(location.substr(path_start));
  if (!authority || !path) {
    return bad_escape();
  }
  url.authority = std::move(*authority);
  url.path = std::move(*path);

  while (!query.empty()) {
    const auto [parameter, rest] = cut(query, '&');
    query = rest;
    const auto [name, escaped] = cut(parameter, '=');
    auto value = percent_decode(escaped);
    if (!value) {
      return bad_escape();
    }
    if (!parameter.empty() && !url.parameters.emplace(name, std::move(*value)).second) {
      return refuse("URL repeats a parameter").with("parameter", name);
    }
  }
  return url;
}

}  // namespace hbdao
