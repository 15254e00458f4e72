#include <hbdao/open.hpp>

#include "contract/store_client.hpp"
#include "support/environment.hpp"
#include "support/results.hpp"
#include "url.hpp"

#include <thread>

namespace hbdao::test {
namespace {

using namespace std::chrono_literals;
using Parameters = std::map<std::string, std::string>;

std::string state_file(const std::string& name) {
  return required_variable("HBDAO_HBASE_STATE") + "/" + name;
}

/// `url` with these parameters replaced, or left out where the value is empty.
std::string changed(const std::string& url, const Parameters& changes) {
  Parameters all = changes;
  const auto old = parse_url(url).value().parameters;
  all.insert(old.begin(), old.end());
  std::string result = url.substr(0, url.find('?'));
  for (const auto& [name, value] : all) {
    result = value.empty() ? result : with_parameter(result, name + "=" + value);
  }
  return result;
}

/// Opens the store and makes it talk to a server.
Result<void> reach(const std::string& url, const Options& options = {}) {
  const auto store = open_store(url, options);
  if (!store) {
    return store.error();
  }
  Mailbox home;
  Call call(home, options.deadline);
  const auto families = home.run((*store)->describe(call, "NO_SUCH_TABLE"));
  return families.error().code() == Errc::table_missing ? Result<void>() : families.error();
}

std::string rpc_url() { return required_variable("HBDAO_TEST_RPC_URL"); }

TEST(PlainServer, ClientThatWantsTlsDoesNotFallBack) {
  EXPECT_THAT(reach(with_parameter(hbase_url(), "tls=true"), {.deadline = 5s}).error().message(),
              testing::HasSubstr("TLS"));
}

TEST(PlainServer, TlsFilesAreCheckedAtOpening) {
  EXPECT_THAT(open_store(hbase_url(), {.tls = Tls{.ca_file = "/no/ca.pem"}}),
              FailsWith(Errc::invalid_argument, "file=/no/ca.pem\ncause: No such file"));
  EXPECT_THAT(open_store(hbase_url(), {.tls = Tls{.key_file = "key"}}),
              FailsWith(Errc::invalid_argument, "needs its certificate"));
}

TEST(TlsServer, EveryKindOfUrlReachesIt) {
  for (const std::string& url :
       {hbase_url(), rpc_url(), required_variable("HBDAO_TEST_SITE_URL")}) {
    reach(url).value();
  }
}

TEST(TlsServer, WrongAuthorityIsNamed) {
  for (const std::string& authority : {state_file("tls/other-ca.pem"), std::string()}) {
    EXPECT_THAT(reach(changed(hbase_url(), {{"tls_ca", authority}})),
                FailsWith(Errc::denied, "certificate is not trusted"));
  }
}

TEST(TlsServer, WrongHostNameIsNamedUnlessTheCheckIsOff) {
  std::string url = rpc_url();
  url.replace(url.find("localhost"), 9, "127.0.0.1");
  // The KDC knows the server only by its name, and is asked first.
  const bool has_kerberos = url.find("kerberos=") != std::string::npos;
  EXPECT_THAT(reach(url), FailsWith(Errc::denied, has_kerberos ? "principal=hbase/127.0.0.1"
                                                               : "another host name"));
  EXPECT_EQ(reach(with_parameter(url, "tls_verify_host=false")).has_value(), !has_kerberos);
}

TEST(TlsServer, MissingOrUntrustedClientCertificateIsNamed) {
  const auto refused = FailsWith(Errc::denied, "client certificate");
  EXPECT_THAT(reach(changed(hbase_url(), {{"tls_cert", ""}, {"tls_key", ""}})), refused);
  EXPECT_THAT(reach(changed(hbase_url(), {{"tls_cert", state_file("tls/other-client.pem")},
                                          {"tls_key", state_file("tls/other-client.key")}})),
              refused);
  EXPECT_THAT(reach(changed(hbase_url(), {{"tls_key", state_file("tls/other-client.key")}})),
              FailsWith(Errc::invalid_argument, "TLS key"));
}

TEST(TlsServer, EncryptedKeyNeedsItsPasswordWhichNoErrorShows) {
  const TempFolder folder;
  const std::string key = folder.path() / "client.key";
  const std::string command = "openssl pkey -aes128 -passout pass:sesame -in '" +
                              state_file("tls/client.key") + "' -out '" + key + "'";
  ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(concurrency-mt-unsafe)
  const std::string url = changed(hbase_url(), {{"tls_key", key}});
  reach(url, {.tls = Tls{.key_password = "sesame"}}).value();
  const auto wrong = reach(url, {.tls = Tls{.key_password = "barley"}});
  EXPECT_THAT(wrong, FailsWith(Errc::invalid_argument, "key_password"));
  EXPECT_THAT(wrong.error().message(), testing::Not(testing::HasSubstr("barley")));
}

TEST(TlsServer, PlainClientIsToldOfTls) {
  const std::string plain = hbase_url().substr(0, hbase_url().find('?'));
  EXPECT_THAT(reach(plain, {.deadline = 2s}).error().message(), testing::HasSubstr("TLS"));
}

TEST(KerberosServer, EveryKindOfUrlReachesIt) {
  for (const std::string& url : {rpc_url(), required_variable("HBDAO_TEST_SITE_URL")}) {
    reach(url).value();
  }
}

TEST(KerberosServer, MissingTicketIsNamedUntilKinitHasRun) {
  const Parameters no_keytab{{"keytab", ""}, {"principal", ""}};
  for (const std::string& url : {hbase_url(), thrift_url()}) {
    EXPECT_THAT(reach(changed(url, no_keytab)),
                FailsWith(Errc::denied, "no valid Kerberos ticket"));
  }
  const std::string kinit =
      "\"$HBDAO_TEST_KINIT\" -kt '" + state_file("kerberos/client.keytab") + "' client";
  ASSERT_EQ(std::system(kinit.c_str()), 0);  // NOLINT(concurrency-mt-unsafe)
  for (const std::string& url : {hbase_url(), thrift_url()}) {
    reach(changed(url, no_keytab)).value();
  }
}

TEST(KerberosServer, WrongKeytabOrServiceIsNamed) {
  EXPECT_THAT(reach(changed(hbase_url(), {{"keytab", "/no/keytab"}})),
              FailsWith(Errc::denied, "cannot read the Kerberos keytab"));
  EXPECT_THAT(reach(changed(hbase_url(), {{"principal", "nobody"}})),
              FailsWith(Errc::denied, "keytab gives no ticket"));
  EXPECT_THAT(reach(changed(hbase_url(), {{"service", "other"}})),
              FailsWith(Errc::denied, "principal=other/localhost"));
}

TEST(KerberosServer, ClientWithoutKerberosIsToldOfIt) {
  for (const std::string& url : {hbase_url(), thrift_url()}) {
    EXPECT_THAT(reach(url.substr(0, url.find('?'))).error().message(),
                testing::HasSubstr("Kerberos"));
  }
}

TEST(KerberosServer, LessProtectionThanAskedForIsRefused) {
  const bool is_private = hbase_url().find("kerberos=privacy") != std::string::npos;
  for (const std::string& url : {hbase_url(), thrift_url()}) {
    reach(changed(url, {{"kerberos", "authentication"}})).value();
    const auto strict = reach(changed(url, {{"kerberos", "privacy"}}));
    EXPECT_EQ(strict.error().code(), is_private ? Errc::none : Errc::denied);
    EXPECT_TRUE(is_private || strict.error().message().find("less Kerberos") != std::string::npos);
  }
}

TEST(KerberosServer, OldAndNewConnectionsWorkAfterTheFirstTicketHasExpired) {
  const Parameters brief{{"keytab", state_file("kerberos/brief.keytab")}, {"principal", ""}};
  const StoreClient native{open_store(changed(hbase_url(), brief)).value(), "RENEWAL"};
  const StoreClient gateway{
      open_store(changed(thrift_url(), brief) + "&max_idle_seconds=1").value(), "RENEWAL"};
  EXPECT_THAT(native.attempt("r", Get{}), FailsWith(Errc::table_missing, ""));
  EXPECT_THAT(gateway.attempt("r", Get{}), FailsWith(Errc::table_missing, ""));
  std::this_thread::sleep_for(8s);  // Its tickets live for 5 s.
  native.create({"a"}).value();
  gateway.write("r", {{"a", "x", "1"}});
  EXPECT_EQ(native.values("r"), (Values{{"a:x", "1"}}));
}

TEST(WrappingServer, RepliesOverSixteenMebibytesFailOnlyARowThatLarge) {
  const StoreClient native{open_store(hbase_url()).value(), "LARGE"};
  native.create({"a"}).value();
  const std::string value(std::size_t{6} << 20U, 'v');
  const Keys keys{"1", "2", "3", "4"};
  for (const std::string& key : keys) {
    native.write(key, {{"a", "x", value}});
  }
  native.write("huge", {{"a", "x", value}, {"a", "y", value}, {"a", "z", value}});
  for (const StoreClient& client :
       {native, StoreClient{open_store(thrift_url()).value(), "LARGE"}}) {
    std::vector<RowOp> gets{{client.table, "huge", Get{}}};
    for (const std::string& key : keys) {
      gets.push_back({client.table, key, Get{}});
    }
    client.execute(gets);
    EXPECT_THAT(outcome_of(gets[0]), FailsWith(Errc::unsupported, "too large for Kerberos"));
    for (const RowOp& get : std::span(gets).subspan(1)) {
      outcome_of(get).value();
      EXPECT_TRUE(get.found.cells.at(0).value == value);
    }
    EXPECT_EQ(client.keys({.range = {"", "5"}}), keys);
  }
  EXPECT_EQ(native.scan_all({.range = {"huge", ""}}).at(0).cells.size(), 3U);
}

}  // namespace
}  // namespace hbdao::test
