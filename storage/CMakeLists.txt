find_package(libpqxx CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PostgreSQL REQUIRED)
find_program(COGD_INITDB initdb REQUIRED)
cmake_path(GET COGD_INITDB PARENT_PATH postgres_bin)

# The migrations become string literals, in the order of their numbers.
set(migrations migrations/001_initial.sql migrations/002_corrections_and_access.sql
               migrations/003_course_holds.sql migrations/004_all_attempts.sql
               migrations/005_exercise_records.sql migrations/006_warm_starts.sql
               migrations/007_imports.sql migrations/008_groups_and_changes.sql
               migrations/009_exact_undo_and_history.sql migrations/010_exams.sql
               migrations/011_platforms.sql migrations/012_console.sql
               migrations/013_course_keys.sql)
set(literals "")
foreach(migration IN LISTS migrations)
  file(READ ${migration} sql)
  string(APPEND literals "R\"sql(${sql})sql\",\n")
endforeach()
file(CONFIGURE OUTPUT include/migrations.inc CONTENT "@literals@" @ONLY)
file(READ cluster/distribute.sql sql)
file(CONFIGURE OUTPUT include/distribute.inc CONTENT "R\"sql(@sql@)sql\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations} cluster/distribute.sql)

cogd_library(cogd_storage .
  SOURCES admin/backup.cc admin/dump_script.cc admin/history.cc admin/overview.cc admin/tokens.cc
          cluster/distribution.cc cluster/outage.cc courses/course_keys.cc
          courses/catalog.cc courses/courses.cc courses/deletion.cc courses/embeddings.cc
          courses/exercises.cc courses/exposures.cc courses/groups.cc courses/new_term.cc
          courses/reservations.cc
          embedded/account.cc embedded/postgres.cc embedded/programs.cc
          feed/carried_masteries.cc feed/carried_rows.cc feed/events.cc feed/following.cc
          feed/handover.cc feed/masteries.cc
          imports/catalog_changes.cc imports/imports.cc imports/undo.cc
          platforms/registrations.cc platforms/statements.cc
          postgres/connection.cc postgres/database.cc postgres/failures.cc postgres/full_disk.cc
          postgres/link.cc postgres/locks.cc postgres/lookup.cc postgres/migrate.cc postgres/pool.cc
          postgres/session_settings.cc responses/answer_log.cc responses/corrections.cc responses/details.cc
          responses/erasure.cc responses/further_attempts.cc responses/insertion.cc
          responses/known_responses.cc responses/recorder.cc responses/response_ids.cc
          responses/response_lists.cc responses/response_versions.cc responses/responses.cc
          responses/settlement.cc students/names.cc students/ranking.cc students/standing.cc
          training/job_queue.cc training/jobs.cc training/models.cc
          training/encodings.cc training/inheritance.cc training/live_figures.cc
          training/retention.cc training/snapshots.cc
          training/training_data.cc
  USES cogd_format cogd_student cogd_validation absl::cleanup absl::crc32c absl::flat_hash_map
       absl::flat_hash_set absl::log absl::synchronization)
target_include_directories(cogd_storage PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(cogd_storage PRIVATE libpqxx::pqxx OpenSSL::Crypto PostgreSQL::PostgreSQL)
target_compile_definitions(cogd_storage PRIVATE COGD_POSTGRES_BIN="${postgres_bin}"
  COGD_INSTALLED_POSTGRES_BIN="../${COGD_POSTGRES_DESTINATION}/bin")
