#include "storage/training/encodings.h"

#include <bit>
#include <ranges>
#include <span>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "storage/cluster/all_courses.h"
#include "storage/courses/course_row.h"
#include "storage/courses/embeddings.h"

namespace cogd::storage {

absl::StatusOr<KeptEncodings> ReadEncodings(Database& database, int64_t course_key,
                                            uint64_t encoder) {
  const auto encoder_key = std::bit_cast<int64_t>(encoder);
  return Transact<Autocommit>(
      database, [&](Transaction& transaction) -> absl::StatusOr<KeptEncodings> {
        KeptEncodings kept;
        for (const pqxx::row_ref row : Run(transaction, R"sql(
                 UPDATE course_encoders SET used_at = now() WHERE course_key = $1 AND encoder = $2
                 RETURNING adapter, taught_texts, label_hashes)sql",
                                           course_key, encoder_key)) {
          kept.tuning = {ToEmbedding(row[0].as<StoredEmbedding>()), ToVector<int64_t>(row[1]),
                         ToVector<int64_t>(row[2])};
        }
        // COPY takes no parameters; these are numbers of our own.
        for (const auto& [hash, embedding] :
             transaction.stream<int64_t, StoredEmbedding>(absl::StrCat(
                 "SELECT text_hash, embedding FROM text_embeddings WHERE course_key = ", course_key,
                 " AND encoder = ", encoder_key))) {
          kept.embeddings[hash] = ToEmbedding(embedding);
        }
        return kept;
      });
}

absl::Status WriteEncodings(Database& database, std::string_view course_id, uint64_t encoder,
                            const KeptEncodings& kept) {
  const auto encoder_key = std::bit_cast<int64_t>(encoder);
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    const Tuning& tuning = kept.tuning;
    // This locks the row even where it changes nothing, so writers take turns.
    Run(transaction, R"sql(
        INSERT INTO course_encoders AS own (course_key, encoder, adapter, taught_texts, label_hashes)
        VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (course_key, encoder) DO UPDATE
        SET adapter = $3, taught_texts = $4, label_hashes = $5
        WHERE (own.adapter, own.label_hashes) IS DISTINCT FROM ($3, $5))sql",
        course.key, encoder_key, ToStored(tuning.adapter), tuning.taught_texts, tuning.labels);
    absl::flat_hash_set<int64_t> stored;
    std::vector<int64_t> unneeded;
    for (const pqxx::row_ref row :
         Run(transaction,
             "SELECT text_hash FROM text_embeddings WHERE course_key = $1 AND encoder = $2",
             course.key, encoder_key)) {
      const int64_t hash = *stored.insert(row[0].as<int64_t>()).first;
      if (!kept.embeddings.contains(hash)) unneeded.push_back(hash);
    }
    Run(transaction, R"sql(
        DELETE FROM text_embeddings
        WHERE course_key = $1 AND encoder = $2 AND text_hash = ANY ($3::bigint[]))sql",
        course.key, encoder_key, unneeded);
    auto rows = pqxx::stream_to::raw_table(transaction, "text_embeddings",
                                           "course_key, encoder, text_hash, embedding");
    for (const auto& [hash, embedding] : kept.embeddings) {
      if (!stored.contains(hash))
        rows.write_values(course.key, encoder_key, hash, ToStored(embedding));
    }
    rows.complete();
    return absl::OkStatus();
  });
}

absl::Status DeleteExpiredEncodings(Database& database) {
  using Expired = std::tuple<int64_t, int64_t, int64_t>;
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Expired> expired,
      SelectOfAllCourses(
          database, +[](pqxx::row_ref row) { return row.as_tuple<Expired>(); }, R"sql(
      SELECT course_key, encoder, unix_micros(used_at) FROM course_encoders own
      WHERE course_key {wanted} AND used_at + interval '30 days' < (
          SELECT max(created_at) FROM models
          WHERE course_key = own.course_key AND course_key {wanted}))sql"));
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    for (const auto& [key, encoder, used_at] : expired) {
      Run(transaction,
          "DELETE FROM course_encoders WHERE course_key = $1 AND encoder = $2 AND used_at = $3",
          key, encoder, ToSqlTime(used_at));
    }
    return absl::OkStatus();
  });
}

}  // namespace cogd::storage
