// Sentence encoders through the command line and the service: small random ones, and published
// ones.

#include "encoder/encoder.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <nlohmann/json.hpp>

#include "cli/files/cells.h"
#include "cli/tables/table_reader.h"
#include "encoder/lesson.h"
#include "tests/end_to_end/service.h"
#include "tests/model/random_encoder.h"
#include "tests/support/real_data.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(EncoderFolder, FaultIsNamedWithItsFile) {
  struct Fault {
    std::string file, before, after, message;
  };
  for (const auto& [file, before, after, message] : std::vector<Fault>{
           {"config.json", "\"bert\"", "\"mpnet\"", "model_type is \"mpnet\""},
           {"config.json", "\"hidden_size\": 32", "\"hidden_size\": 0", "hidden_size is out of"},
           {"config.json", "}", "", "parse error"},
           {"modules.json", "Pooling\"}", R"(Pooling"}, {"type": "a.Dense"})", "\"Dense\""},
           {"1_Pooling/config.json", "mean", "max", "only pooling by the mean"},
           {"tokenizer.json", "BertNormalizer", "NFC", "the normalizer is \"NFC\""},
           {"tokenizer.json", "\"[CLS]\": 2", "\"[CLS]\": 900", "does not fit"},
           {"model.safetensors", "F32", "F16", "supports only \"F32\""},
           {"model.safetensors", "layer.1.output", "layer.7.output", "lacks the tensor"}}) {
    const TempFolder folder;
    WriteRandomEncoder(folder / "");
    folder.Write(file, absl::StrReplaceAll(ReadFile(folder / file), {{before, after}}));
    EXPECT_THAT(OpenEncoder(folder / "").status().ToString(),
                AllOf(HasSubstr(folder / file + ": "), HasSubstr(message)));
  }
}

TEST(EncoderFolder, WithWeightsThatAreCutOrDamagedStopsEveryCommandAtItsStart) {
  const TempFolder folder;
  WriteRandomEncoder(folder / "");
  const std::string whole = ReadFile(folder / "model.safetensors");
  folder.Write("model.safetensors", whole.substr(0, whole.size() - 8) + std::string(8, '\xFF'));
  EXPECT_THAT(OpenEncoder(folder / "").status().message(), HasSubstr("is damaged"));
  folder.Write("model.safetensors", whole.substr(0, whole.size() / 2));
  const Words files = {"--responses", folder / "none.csv", "--concepts", folder / "none.csv"};
  for (const Words& command :
       {Words{"serve", "--data-dir", folder / "data"},
        Words{"worker", "--database-url", "host=" + folder / "none"},
        Words{"fit", "--out", folder / "out"} + files, Words{"evaluate"} + files}) {
    const Exit ended = RunToEnd(Words{"COGD_ENCODER=" + folder / "", "cogd"} + command);
    EXPECT_EQ(ended.code, 1);
    EXPECT_THAT(ended.err, HasSubstr("model.safetensors: it is cut short"));
  }
}

TEST(EncoderTuning, WithholdsTypicalLabelsAndStaysWhileFewChange) {
  std::mt19937_64 random(1);
  std::vector<LabelledText> all(400);
  for (LabelledText& each : all) {
    each = {static_cast<int64_t>(random()),
            static_cast<int64_t>(random()),
            {static_cast<int>((&each - all.data()) % 180)}};
  }
  const auto first = [&](size_t count) { return std::span(all).first(count); };
  const Tuning tuning = PlanTuning(first(300), 180);
  EXPECT_EQ(tuning.taught_texts.size(), 250);
  const auto is_taught = [&](const LabelledText& each) {
    return std::ranges::binary_search(tuning.taught_texts, each.text_hash);
  };
  for (const LabelledText& each : first(300)) {
    EXPECT_TRUE(std::ranges::any_of(first(300), [&](const LabelledText& other) {
      return other.leaves == each.leaves && is_taught(other);
    }));
  }
  // Where leaves lack labels, only those of leaves with no other show how hard they are to find.
  EXPECT_EQ(PlanTuning(first(120), 400).taught_texts.size(), 100);
  EXPECT_TRUE(MayKeep(tuning, first(375), {}));
  EXPECT_FALSE(MayKeep(tuning, first(376), {}));
  EXPECT_FALSE(MayKeep(tuning, first(300), {{tuning.taught_texts[5]}}));
}

class Encoding : public Service {
 protected:
  Encoding() {
    WriteRandomEncoder(folder / "one", 1);
    WriteRandomEncoder(folder / "other", 2, {.width = 16});
    folder.Write("concepts.csv", "concept_id,name\n0,sums\n1,shapes\n2,graphs\n");
  }

  void ServeWith(const Words& flags) {
    Serve(Words{"--database-url", url} + flags);
    RunToEnd(Client({"courses", "create", "--retrain-automatically", "false"}));
  }

  // Exercises up to `count` get a text, and those up to `labelled` a label.
  void Import(int count, int labelled) {
    std::string texts = "exercise_id,text\n";
    std::string labels = "exercise_id,concept_id\n";
    for (int i = 0; i < count; ++i) {
      texts += std::format("e{0},<p>Question {0} on {1}</p>\n", i, std::string(4, "xyz"[i % 3]));
      if (i < labelled) labels += std::format("e{},{}\n", i, i % 3);
    }
    OutputOf(
        Client({"import", "--concepts", folder / "concepts.csv", "--exercises",
                folder.Write("texts.csv", texts), "--labels", folder.Write("own.csv", labels)}));
  }

  // Returns what the server logged meanwhile.
  std::string Train() {
    const size_t before = server->Log().size();
    EXPECT_THAT(OutputOf(Client({"train", "--wait", "--warm"})), HasSubstr("succeeded"));
    return server->Log().substr(before);
  }

  std::string Stored() const {
    return RunSql(url, R"sql(
        SELECT string_agg(count || ' of ' || width, ', ' ORDER BY width) FROM (
            SELECT count(*), octet_length(embedding) / 4 AS width FROM text_embeddings
            GROUP BY encoder, width) AS kinds)sql");
  }

  std::string Notices() const {
    return Grpcurl("cogd.v1.TrainingService/GetModel", R"({"course_id": "c"})");
  }

  std::string url = EmptyDatabase();
};

TEST_F(Encoding, JobReadsOnlyNewTextsAndTunesOnlyAfterManyLabels) {
  ServeWith({});
  Import(200, 20);
  Train();
  EXPECT_THAT(Notices(), HasSubstr("180 exercises have a text and no label"));
  ServeWith({"--encoder", folder / "one"});
  EXPECT_THAT(Train(), AllOf(HasSubstr("texts=203"), Not(HasSubstr("tuned"))));
  EXPECT_THAT(Notices(), Not(HasSubstr("encoder")));
  Import(200, 120);
  EXPECT_THAT(Train(), HasSubstr("was tuned"));
  EXPECT_EQ(Stored(), "406 of 32");

  ServeWith({"--encoder", folder / "one"});
  Import(205, 140);
  EXPECT_THAT(Train(), AllOf(HasSubstr("texts=5"), Not(HasSubstr("tuned"))));
  EXPECT_THAT(Train(), HasSubstr("texts=0"));
  Import(205, 190);
  EXPECT_THAT(Train(), HasSubstr("was tuned"));
  EXPECT_EQ(Stored(), "416 of 32");
  EXPECT_THAT(OutputOf(Client({"exercises"})), HasSubstr("\ne203,2,"));
  ServeWith({});
  Train();
  EXPECT_THAT(Notices(), HasSubstr("was started without --encoder"));
}

TEST_F(Encoding, EncodersKeepApartAndTheCallersOwnEmbeddingsWin) {
  ServeWith({"--encoder", folder / "one"});
  Import(30, 10);
  OutputOf(Client({"import", "--responses",
                   folder.Write("few.csv", "student_id,exercise_id,score\na,e1,1\nb,e1,0\n")}));
  Train();
  EXPECT_THAT(Train(), HasSubstr("starts warm"));
  ServeWith({"--encoder", folder / "other"});
  EXPECT_THAT(Train(), AllOf(HasSubstr("texts=33"), HasSubstr("starts cold")));
  EXPECT_EQ(Stored(), "33 of 16, 33 of 32");
  OutputOf(Client(
      {"import", "--exercises", folder.Write("own.csv", "exercise_id,embedding\ne1,1 2\n")}));
  EXPECT_THAT(Train(), Not(HasSubstr("encoder")));
  OutputOf(Client({"courses", "delete", "--yes"}));
  EXPECT_EQ(Stored(), "");
}

// The hub is a folder behind Python's own HTTP server.
TEST(EncoderDownload, ChecksEachFileAndNeverOverwritesAnother) {
  const TempFolder hub;
  const std::string source = "maker/small/resolve/main/";
  WriteRandomEncoder(hub / source);
  nlohmann::json listing = {{{"path", "../elsewhere"}, {"size", 1}, {"oid", ""}}};
  for (const auto& file : std::filesystem::recursive_directory_iterator(hub / source)) {
    if (!file.is_regular_file()) continue;
    nlohmann::json entry = {{"path", relative(file, hub / source)},
                            {"size", file.file_size()},
                            {"oid", OutputOf({"git", "hash-object", file.path()}).substr(0, 40)}};
    if (file.path().extension() == ".safetensors") {
      entry["lfs"]["oid"] = OutputOf({"sha256sum", file.path()}).substr(0, 64);
    }
    listing.push_back(entry);
  }
  std::filesystem::create_directories(hub / "api/models/maker/small/tree");
  hub.Write("api/models/maker/small/tree/main", listing.dump());
  const Process server(
      {"sh", "-c", "exec python -u -m http.server -b 127.0.0.1 -d \"$0\" 0 >&2", hub / ""});
  const std::string port = std::to_string(std::stoi(server.AwaitLog(" port ")));
  const TempFolder out;
  const auto download = [&](const std::string& name) {
    return RunToEnd({"HF_ENDPOINT=http://127.0.0.1:" + port, "cogd", "encoder", "download", name,
                     "--out", out / ""});
  };

  EXPECT_THAT(download("maker/none").err, AllOf(HasSubstr("maker/none"), HasSubstr("404")));
  const std::string weights = ReadFile(hub / (source + "model.safetensors"));
  hub.Write(source + "model.safetensors", weights.substr(1) + "x");
  EXPECT_THAT(download("maker/small").err, HasSubstr("does not match its published hash"));
  EXPECT_FALSE(std::filesystem::exists(out / "model.safetensors"));
  hub.Write(source + "model.safetensors", weights);
  std::filesystem::remove(hub / (source + "config.json"));  // It has come already.
  EXPECT_EQ(download("maker/small").code, 0);
  EXPECT_EQ(Must(OpenEncoder(out / ""))->weights.layers, 2);
  out.Write("config.json", "mine");
  EXPECT_THAT(download("maker/small").err, HasSubstr("config.json is damaged or is not that of"));
  EXPECT_EQ(ReadFile(out / "config.json"), "mine");
}

class PublishedEncoder : public ::testing::TestWithParam<const char*> {};

// The fixtures have the embeddings of sentence-transformers itself.
TEST_P(PublishedEncoder, AgreesWithSentenceTransformersInEveryScript) {
  const std::string encoder = PublishedEncoderFolder(GetParam());
  if (!std::filesystem::exists(encoder)) GTEST_SKIP() << "COGD_TEST_ENCODERS lacks " << GetParam();
  const std::string fixture = std::format("{}/tests/fixtures/{}.csv", COGD_SOURCE_DIR, GetParam());
  std::map<std::string, std::vector<float>> embeddings;
  for (const nlohmann::json& row :
       nlohmann::json::parse(OutputOf({"cogd", "encoder", "embed", "--encoder", encoder,
                                       "--exercises", fixture, "--format", "json"}))) {
    embeddings[row["exercise_id"]] = Must(ParseEmbedding(row["embedding"].get<std::string>()));
  }
  ASSERT_EQ(embeddings.size(), 6);
  TableReader row = Must(TableReader::Open(fixture, {{"exercise_id", "expected"}}, {}));
  Must(row.ForEach([&] {
    const std::vector<float> expected = Must(ParseEmbedding(row["expected"]));
    const std::vector<float>& own = embeddings.at(std::string(row["exercise_id"]));
    EXPECT_NEAR(std::inner_product(own.begin(), own.end(), expected.begin(), 0.0), 1, 0.001)
        << row["exercise_id"];
    return absl::OkStatus();
  }));
}

INSTANTIATE_TEST_SUITE_P(Named, PublishedEncoder,
                         ::testing::Values("all-MiniLM-L6-v2",
                                           "paraphrase-multilingual-MiniLM-L12-v2"));

}  // namespace
}  // namespace cogd
