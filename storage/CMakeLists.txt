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
               migrations/009_exact_undo_and_history.sql)
set(literals "")
foreach(migration IN LISTS migrations)
  file(READ ${migration} sql)
  string(APPEND literals "R\"sql(${sql})sql\",\n")
endforeach()
file(CONFIGURE OUTPUT include/migrations.inc CONTENT "@literals@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations})

cogd_library(cogd_storage .
  SOURCES backup.cc catalog.cc catalog_changes.cc connection.cc corrections.cc courses.cc
          database.cc deletion.cc dump_script.cc embedded/account.cc embedded/postgres.cc
          embedded/programs.cc embeddings.cc erasure.cc exercises.cc failures.cc full_disk.cc
          further_attempts.cc groups.cc history.cc imports.cc insertion.cc job_queue.cc jobs.cc
          known_responses.cc link.cc locks.cc lookup.cc migrate.cc models.cc overview.cc pool.cc
          recorder.cc response_ids.cc response_lists.cc response_versions.cc responses.cc
          retention.cc session_settings.cc settlement.cc snapshots.cc tokens.cc undo.cc
  USES cogd_format cogd_student cogd_validation absl::cleanup absl::flat_hash_map
       absl::flat_hash_set absl::log absl::synchronization)
target_include_directories(cogd_storage PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(cogd_storage PRIVATE libpqxx::pqxx OpenSSL::Crypto PostgreSQL::PostgreSQL)
target_compile_definitions(cogd_storage PRIVATE COGD_POSTGRES_BIN="${postgres_bin}"
  COGD_INSTALLED_POSTGRES_BIN="../${COGD_POSTGRES_DESTINATION}/bin")
