#include "thrift/settings.hpp"

#include <hbdao/core/bytes.hpp>

#include <utility>

namespace hbdao::thrift {
namespace {

std::size_t take_number(Url& url, const std::string& name, std::size_t usual, std::size_t most) {
  const std::string text = url.take(name).value_or(std::to_string(usual));
  const std::size_t number = parse_decimal<std::size_t>(text).value_or(0);
  if (number == 0 || number > most) {
    throw Exception(bad_parameter(name, text, "use a number from 1 to " + std::to_string(most)));
  }
  return number;
}

}  // namespace

std::string Mode::text() const {
  return std::string("transport=") + (framed ? "framed" : "buffered") +
         "&protocol=" + (compact ? "compact" : "binary");
}

Result<Settings> read_settings(Url url, const Options& options) try {
  constexpr std::string_view form = "write thrift://gateway1,gateway2:9090";
  if (url.path.size() > 1) {
    return Error(Errc::invalid_url, "thrift:// takes no path").with_hint(form);
  }
  Settings settings{parse_hosts(url.authority, 9090, form).value()};
  settings.mode.framed = url.take_choice("transport", {"buffered", "framed"}).value() == 1U;
  settings.mode.compact = url.take_choice("protocol", {"binary", "compact"}).value() == 1U;
  settings.gateway_retries = url.take_choice("gateway_retries", {"false", "true"}).value() != 0U;
  settings.connections = take_number(url, "connections", settings.connections, 256);
  settings.max_frame_bytes = take_number(url, "max_frame_mb", 2, 2047) << 20U;
  settings.max_idle = std::chrono::seconds(take_number(url, "max_idle_seconds", 20, 86'400));
  refuse_parameters(url,
                    "transport, protocol, connections, max_frame_mb, max_idle_seconds, "
                    "gateway_retries, " +
                        std::string(common_remote_parameters))
      .value();
  if (settings.mode.framed && options.kerberos) {
    return Error(Errc::invalid_url, "a gateway cannot be framed and use Kerberos")
        .with_hint("leave out transport=framed");
  }
  settings.security = Security::load(options, Dialect::thrift).value();
  return settings;
} catch (const Exception& fault) {
  return fault.error();
}

}  // namespace hbdao::thrift
