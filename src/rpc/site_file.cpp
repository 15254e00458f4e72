#include "rpc/site_file.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <string>

#include "rpc/hadoop_config.hpp"

namespace hbdao::rpc {
namespace {

[[noreturn]] void refuse(std::string_view why, const std::string& property,
                         std::string_view hint = "") {
  throw Exception(Error(Errc::invalid_argument, why).with("property", property).with_hint(hint));
}

std::string word(const HadoopConfig& config, const std::string& name, const std::string& usual) {
  return boost::algorithm::to_lower_copy(config.get(name, usual), std::locale::classic());
}

/// A setting that is misspelled must not turn security off.
bool is_set(const HadoopConfig& config, const std::string& name, const std::string& usual,
            const std::string& on = "true", const std::string& off = "false") {
  const std::string value = word(config, name, usual);
  if (value != on && value != off) {
    refuse("configuration has a bad value", name, "use " + on + " or " + off);
  }
  return value == on;
}

std::string hosts(const HadoopConfig& config, const std::string& name, const std::string& port) {
  std::string list = config.get(name);
  std::ranges::replace(list, ',', ' ');
  std::string authority;
  std::istringstream words(list);
  for (std::string host; words >> host;) {
    const bool has_port = host.contains(':') && !host.ends_with(']');
    authority.append(authority.empty() ? "" : ",").append(host).append(has_port ? "" : ":" + port);
  }
  if (authority.empty()) {
    refuse("configuration names no host", name);
  }
  return authority;
}

void read_address(const HadoopConfig& config, Url& url) {
  const std::string registry = config.get("hbase.client.registry.impl");
  const bool has_servers = !config.get("hbase.client.bootstrap.servers").empty();
  const bool has_quorum = !config.get("hbase.zookeeper.quorum").empty();
  const bool by_rpc = registry.ends_with("RpcConnectionRegistry") || (has_servers && !has_quorum);
  url.scheme = "hbase+rpc";
  url.path = "";
  if (by_rpc && has_servers) {
    url.authority = hosts(config, "hbase.client.bootstrap.servers", "16020");
  } else if (by_rpc || registry.ends_with("MasterRegistry")) {
    url.authority = hosts(config, "hbase.masters", config.get("hbase.master.port", "16000"));
  } else {
    url.scheme = "hbase";
    url.authority = hosts(config, "hbase.zookeeper.quorum",
                          config.get("hbase.zookeeper.property.clientPort", "2181"));
    url.path = config.get("zookeeper.znode.parent", "/hbase");
  }
}

void fill(std::string& option, const std::string& value) {
  option = option.empty() ? value : option;
}

void read_kerberos(const HadoopConfig& config, Kerberos& kerberos) {
  // It lists every level that the client accepts.
  const std::string levels = word(config, "hbase.rpc.protection", "authentication");
  const auto lists = [&levels](const char* level) { return levels.find(level) != levels.npos; };
  if (!lists("authentication") && !lists("integrity") && !lists("privacy")) {
    refuse("configuration has a bad value", "hbase.rpc.protection");
  }
  kerberos.protection =
      std::max(kerberos.protection, lists("authentication") ? Protection::authentication
                                    : lists("integrity")    ? Protection::integrity
                                                            : Protection::privacy);
  if (kerberos.service == Kerberos().service) {
    const std::string principal =
        config.get("hbase.regionserver.kerberos.principal", kerberos.service);
    kerberos.service = principal.substr(0, principal.find_first_of("/@"));
  }
  if (kerberos.keytab.empty()) {
    kerberos.keytab = config.get("hbase.client.keytab.file");
    fill(kerberos.principal, config.get("hbase.client.keytab.principal"));
  }
}

void read_store(const HadoopConfig& config, const std::string& store, std::string& option) {
  const std::string name = "hbase.rpc.tls." + store;
  if (option.empty()) {
    option = config.get(name + ".location");
    const std::string type = word(config, name + ".type", option.ends_with(".pem") ? "pem" : "");
    if (!option.empty() && type != "pem") {
      refuse("TLS files must be PEM", name + ".location",
             "export them, and name the copies with ?tls_ca=, tls_cert= and tls_key=");
    }
  }
}

void read_tls(const HadoopConfig& config, Tls& tls) {
  read_store(config, "truststore", tls.ca_file);
  if (tls.certificate_file.empty()) {
    read_store(config, "keystore", tls.certificate_file);
    fill(tls.key_password, config.get("hbase.rpc.tls.keystore.password"));
  }
  tls.verify_host =
      tls.verify_host && is_set(config, "hbase.client.netty.tls.verify.server.hostname", "true");
}

}  // namespace

Result<void> read_site_file(Url& url, Options& options) try {
  std::filesystem::path file = url.authority + url.path;
  if (std::error_code ignored; std::filesystem::is_directory(file, ignored)) {
    file /= "hbase-site.xml";
  }
  const HadoopConfig config(file);
  read_address(config, url);
  if (is_set(config, "hbase.security.authentication", "simple", "kerberos", "simple")) {
    read_kerberos(config, options.kerberos ? *options.kerberos : options.kerberos.emplace());
  }
  if (is_set(config, "hbase.client.netty.tls.enabled", "false")) {
    read_tls(config, options.tls ? *options.tls : options.tls.emplace());
  }
  return {};
} catch (const Exception& fault) {
  return fault.error();
}

}  // namespace hbdao::rpc
