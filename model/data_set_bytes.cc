#include "model/data_set_bytes.h"

#include <algorithm>
#include <utility>

#include "model/byte_stream.h"

namespace cogd {
namespace {

constexpr ByteFormat kFormat{.magic = "COGDDATA", .version = 1, .name = "data set bytes"};

bool IsWellFormed(const SparseRows& scores, int exercise_count) {
  return !scores.starts.empty() && scores.starts.front() == 0 &&
         scores.starts.back() == std::ssize(scores.entries) &&
         std::ranges::is_sorted(scores.starts) &&
         std::ranges::all_of(scores.entries, [&](const Entry& entry) {
           return entry.column >= 0 && entry.column < exercise_count && entry.value >= 0 &&
                  entry.value <= 1;
         });
}

}  // namespace

std::string EncodeDataSet(const DataSet& data) {
  ByteWriter out(kFormat);
  out.Put(data.tree);
  out.Put(data.exercises);
  for (const Labels& labels : data.labels) out.Put(labels);
  out.PutArray<int64_t>(data.scores.starts);
  out.PutArray<Entry>(data.scores.entries);
  return std::move(out).Finish();
}

DataSet DecodeDataSet(std::string_view bytes) {
  ByteReader in(bytes, kFormat);
  DataSet data;
  data.tree = in.GetTree();
  data.exercises = in.GetIds();
  for (int i = 0; i < data.exercises.size(); ++i) {
    data.labels.push_back(in.GetLabels(data.tree.leaf_count()));
  }
  data.scores = {in.GetArray<int64_t>(), in.GetArray<Entry>()};
  in.RequireEnd();
  in.Require(IsWellFormed(data.scores, data.exercises.size()), "the scores are malformed");
  return data;
}

}  // namespace cogd
