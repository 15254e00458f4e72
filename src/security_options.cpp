#include "security_options.hpp"

#include <algorithm>
#include <initializer_list>

namespace hbdao {
namespace {

bool has_any(const Url& url, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&url](auto name) { return url.parameters.contains(name); });
}

Result<void> take_tls(Url& url, std::optional<Tls>& option) {
  const bool implied = option || has_any(url, {"tls_ca", "tls_cert", "tls_key", "tls_verify_host"});
  const auto wanted = url.take_choice("tls", {"false", "true"});
  const auto verify_host = url.take_choice("tls_verify_host", {"false", "true"});
  if (!wanted || !verify_host) {
    return wanted ? verify_host.error() : wanted.error();
  }
  if (*wanted == 0U && implied) {
    return Error(Errc::invalid_argument, "tls=false contradicts the other TLS settings");
  }
  if (*wanted != 1U && !implied) {
    return {};
  }
  Tls& tls = option ? *option : option.emplace();
  tls.verify_host = verify_host->value_or(tls.verify_host ? 1 : 0) == 1;
  return detail::first_failure({take_option(url, "tls_ca", tls.ca_file),
                                take_option(url, "tls_cert", tls.certificate_file),
                                take_option(url, "tls_key", tls.key_file)});
}

Result<void> take_kerberos(Url& url, std::optional<Kerberos>& option) {
  if (!has_any(url, {"kerberos", "service", "keytab", "principal"})) {
    return {};
  }
  const auto level = url.take_choice("kerberos", {"authentication", "integrity", "privacy"});
  if (!level) {
    return level.error();
  }
  Kerberos& kerberos = option ? *option : option.emplace();
  kerberos.protection = std::max(kerberos.protection, static_cast<Protection>(level->value_or(0)));
  if (url.parameters.contains("service") && kerberos.service == Kerberos().service) {
    kerberos.service.clear();
  }
  return detail::first_failure({take_option(url, "service", kerberos.service),
                                take_option(url, "keytab", kerberos.keytab),
                                take_option(url, "principal", kerberos.principal)});
}

}  // namespace

Result<void> take_security(Url& url, Options& options) {
  return detail::first_failure({take_tls(url, options.tls), take_kerberos(url, options.kerberos)});
}

}  // namespace hbdao
