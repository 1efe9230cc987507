// TLS and tokens, as an ops team sets them up.
#include <string>

#include <absl/strings/ascii.h>

#include "tests/end_to_end/service.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Guarded : public Service {
 protected:
  Guarded() {
    for (const std::string name : {"server", "client", "stranger"}) {
      OutputOf({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1", "-out",
                folder / (name + ".crt"), "-keyout", folder / (name + ".key")});
    }
  }

  void ServeTls(const Words& flags) {
    Serve(data + flags +
          Words{"--tls-cert", folder / "server.crt", "--tls-key", folder / "server.key"});
  }

  Exit ListCourses(const Words& flags) {
    return RunToEnd(Words{"cogd", "courses", "list", "--server", address} + flags);
  }

  Words data = {"--data-dir", folder / "data"};
  Words trust = {"--tls-ca", folder / "server.crt"};
};

TEST_F(Guarded, TokenIsNotMadeInANewDatabaseOrForAnEmptyStudent) {
  const Words create = {"cogd", "tokens", "create", "--role", "read", "--course", "c"};
  EXPECT_THAT(RunToEnd(create + data).err, HasSubstr("is not a data folder"));
  EXPECT_FALSE(std::filesystem::exists(folder / "data"));
  EXPECT_THAT(RunToEnd(create + Words{"--database-url", EmptyDatabase()}).err,
              HasSubstr("no server has used"));
  const Words in_use = {"--database-url", MigratedDatabase()};
  EXPECT_NE(RunToEnd(create + in_use + Words{"--student", ""}).code, 0);
  OutputOf(create + in_use + Words{"--group", "7b", "--expires", "1h"});
  EXPECT_THAT(OutputOf(Words{"cogd", "tokens", "list", "--format", "csv"} + in_use),
              HasSubstr(",7b,,20"));
}

TEST_F(Guarded, TokenWorksOverTlsUntilItIsRevoked) {
  ServeTls({"--require-tokens", "--log-calls", "--log-format", "json"});
  const std::string token(absl::StripAsciiWhitespace(
      OutputOf(Words{"cogd", "tokens", "create", "--role", "admin", "--course", "c"} + data)));
  const Words signed_in = trust + Words{"--token", token};
  OutputOf(Client(Words{"import"} + CourseFiles() + signed_in));
  EXPECT_THAT(OutputOf(Client(Words{"train", "--wait"} + signed_in)), HasSubstr("succeeded"));
  OutputOf(Client(Words{"proficiency", "--student", "student-007"} + signed_in));
  EXPECT_THAT(ListCourses(trust), FieldsAre(1, "", HasSubstr("needs a token")));
  EXPECT_THAT(ListCourses({"--token", token}), FieldsAre(1, "", HasSubstr("--tls")));

  OutputOf(Words{"cogd", "tokens", "revoke", "--token-id", "1"} + data);
  EXPECT_THAT(ListCourses(signed_in), FieldsAre(1, "", HasSubstr("revoked")));
  EXPECT_THAT(server->Log(), ::testing::ContainsRegex(
                                 R"("request_id":"[0-9a-f]+","method":"BatchGetProficiency")"));
  EXPECT_THAT(server->Log(), Not(::testing::AnyOf(HasSubstr("student-"), HasSubstr(token))));
}

TEST_F(Guarded, MutualTlsAdmitsOnlyKnownClients) {
  ServeTls({"--tls-client-ca", folder / "client.crt"});
  const auto as = [&](const std::string& name) {
    return Words{"--tls-client-cert", folder / (name + ".crt"), "--tls-client-key",
                 folder / (name + ".key")};
  };
  EXPECT_EQ(ListCourses(trust + as("client")).code, 0);
  EXPECT_EQ(ListCourses(trust + as("stranger")).code, 1);
  EXPECT_EQ(ListCourses(trust).code, 1);
  EXPECT_EQ(ListCourses(Words{"--tls-ca", folder / "stranger.crt"} + as("client")).code, 1);
}

TEST_F(Guarded, HttpPortNeedsTheSameCertificatesAndTokens) {
  if (!HasCurl()) GTEST_SKIP() << "there is no curl on PATH";
  OutputOf(Words{"cogd", "migrate"} + data);
  const std::string token(absl::StripAsciiWhitespace(
      OutputOf(Words{"cogd", "tokens", "create", "--role", "read", "--all-courses"} + data)));
  ServeTls({"--http-listen", "127.0.0.1:0", "--require-tokens", "--tls-client-ca",
            folder / "client.crt"});
  const std::string url = server->AwaitLog("HTTP at https") + "/cogd.v1.CourseService/ListCourses";
  const Words curl = {"curl",     "--silent",
                      "--cacert", folder / "server.crt",
                      "--header", "Content-Type: application/json",
                      "--data",   "{}"};
  const auto as = [&](const std::string& name) {
    return Words{"https" + url, "--cert", folder / (name + ".crt"), "--key",
                 folder / (name + ".key")};
  };
  const Words signed_in = curl + Words{"--oauth2-bearer", token};
  EXPECT_EQ(OutputOf(signed_in + as("client") + Words{"https" + url}), "{}{}");
  // The second connection resumes the session of the first.
  EXPECT_EQ(OutputOf(signed_in + as("client") + Words{"https" + url, "-H", "Connection: close"}),
            "{}{}");
  EXPECT_THAT(OutputOf(curl + as("client")), HasSubstr("needs a token"));
  for (const Words& wrong : {as("stranger"), Words{"https" + url}, Words{"http" + url}}) {
    EXPECT_THAT(RunToEnd(signed_in + wrong), FieldsAre(Not(0), "", ""));
  }
}

TEST_F(Guarded, KeyOfAnotherCertificateIsNamed) {
  EXPECT_THAT(
      RunToEnd(ServeCommand() + data +
               Words{"--tls-cert", folder / "server.crt", "--tls-key", folder / "client.key"}),
      FieldsAre(1, "", HasSubstr("--tls-key belongs to --tls-cert")));
}

}  // namespace
}  // namespace cogd
