#include <cstdint>
#include <string>
#include <vector>

#include "cli/commands/feed.h"
#include "cli/commands/import.h"
#include "cli/flags/command_line.h"
#include "cli/flags/kinds.h"
#include "validation/checks.h"

namespace cogd {
namespace {

CLI::Option* AddFrozenModel(CLI::App& command, int64_t& version) {
  return command.add_option("--model-version", version,
                            "Use this model, with its exercises as they were trained");
}

struct ExercisesChoice {
  std::string action;
  bool shows_records = false;
  bool shows_parameters = false;
  bool flagged_only = false;
  int64_t model_version = 0;
  std::vector<std::string> group_ids;
};

absl::Status RunExercises(const ClientOptions& client, const ExercisesChoice& choice) {
  const std::string& action = choice.action;
  if (choice.flagged_only && action != "check" && action != "options") {
    throw CLI::ValidationError("--flagged", "it is for `check` and `options`");
  }
  if (action == "bias") {
    RequireTwoGroups(choice.group_ids);
    return PrintBias(client, choice.group_ids[0], choice.group_ids[1]);
  }
  if (!choice.group_ids.empty()) throw CLI::ValidationError("--group", "it is for `bias`");
  if (action == "check") return PrintExerciseChecks(client, choice.flagged_only);
  if (action == "options") return PrintOptions(client, choice.flagged_only);
  if (action == "precision") return PrintPrecision(client);
  if (action == "exposure") return PrintExposures(client);
  if (choice.shows_parameters) return PrintBank(client, choice.model_version);
  return (choice.shows_records ? PrintExerciseRecords : PrintExercises)(client);
}

// Its actions are words and no subcommands, because `exercises` also works alone.
void AddExercisesCommand(CommandLine& line) {
  auto& choice = line.Keep<ExercisesChoice>();
  CLI::App& exercises =
      line.AddForCourse("exercises", "Show what exercises test, or check them for faults",
                        [&] { return RunExercises(line.client(), choice); });
  CLI::Option* action =
      exercises
          .add_option("ACTION", choice.action,
                      "Show signs of faults, the chosen options, bias between two groups, the "
                      "precision of scores, or exposure in adaptive tests")
          ->check(CLI::IsMember({"check", "options", "bias", "precision", "exposure"}))
          ->configurable(false);
  exercises
      .add_flag("--flagged", choice.flagged_only, "Leave out exercises without a sign of a fault")
      ->configurable(false);
  AddTwoGroups(exercises, choice.group_ids);
  CLI::Option* records =
      exercises.add_flag("--records", choice.shows_records, "Show their records instead")
          ->excludes(action);
  CLI::Option* parameters = exercises
                                .add_flag("--parameters", choice.shows_parameters,
                                          "Show the bank instead, as `import --exercises` reads it")
                                ->excludes(action, records);
  AddFrozenModel(exercises, choice.model_version)->needs(parameters)->configurable(false);
  AddDetails(exercises, line.client(), "Also the model's version and the watermark");
}

void AddScoresCommand(CommandLine& line) {
  auto& choice = line.Keep<ScoreChoice>();
  CLI::App& scores =
      line.AddForCourse("scores", "Show each student's overall score, with its error",
                        [&] { return PrintScores(line.client(), choice); });
  AddRepeated(scores, "--student", choice.student_ids, "ID", "Only this student");
  AddText(scores, "--group", choice.group_id, "ID", "Only this group's students")
      ->excludes("--student");
  AddTime(scores, "--since", choice.since, "Leave out earlier answers");
  AddTime(scores, "--at", choice.at, "Leave out later answers");
  AddRepeated(scores, "--answer", choice.answers, "EXERCISE=SCORE", "Score these, not stored ones")
      ->excludes("--student", "--group", "--since", "--at");
  AddFrozenModel(scores, choice.model_version);
  AddScale(scores, choice.scale);
}

void AddImportCommands(CommandLine& line) {
  auto& options = line.Keep<ImportOptions>();
  CLI::App& send = line.AddForCourse("import", "Send files to a course, creating it if it is new",
                                     [&] { return Import(line.client(), options); });
  AddFiles(send, options.files);
  send.add_flag("--strict", options.is_strict, "Store nothing if any row is bad");
  send.option_defaults()->configurable(false);
  AddAttemptPolicy(send, options.policy);
  const auto choose_overlap = [&options](const std::string& word) {
    options.overlap = word == "copies" ? Overlap::kCopies : Overlap::kAttempts;
  };
  send.add_option_function<std::string>("--overlap", choose_overlap,
                                        "What rows are that equal those of an earlier import, "
                                        "if no event id or time of day tells")
      ->check(CLI::IsMember({"copies", "attempts"}));
  send.add_flag("--dry-run", options.is_dry_run, "Check the files, and store nothing");

  auto& import_id = line.Keep<int64_t>();
  CLI::App* imports = line.AddGroup("imports", "List and undo imports");
  line.AddForCourse(
      "list", "Show a course's imports, newest first", [&] { return PrintImports(line.client()); },
      imports);
  line.AddForCourse(
          "undo", "Take back what an import added",
          [&] { return UndoImport(line.client(), import_id); }, imports)
      .add_option("--import-id", import_id, "As `imports list` shows it")
      ->configurable(false)
      ->required();
}

void AddCourseWork(CommandLine& line) {
  auto& files = line.Keep<CourseFiles>();
  auto& student_ids = line.Keep<std::vector<std::string>>();
  auto& group_id = line.Keep<std::string>();
  auto& pairs_path = line.Keep<std::string>();
  auto& at = line.Keep<AsOf>();
  auto& model_version = line.Keep<int64_t>();
  AddImportCommands(line);
  auto& training = line.Keep<TrainingChoice>();
  CLI::App& train = line.AddForCourse("train", "Start training",
                                      [&] { return StartTraining(line.client(), training); });
  train.add_flag("--wait", training.wait, "Show progress until the model is ready");
  train.add_flag("--warm", training.warm,
                 "Start from the active model if that is sound, which is quicker");
  train
      .add_flag("--new-scale", training.new_scale,
                "Set a new scale of proficiency, which may move every student")
      ->configurable(false);
  CLI::App& proficiency = line.AddForCourse("proficiency", "Show what students know", [&] {
    return PrintProficiency(line.client(), student_ids, group_id, at, model_version);
  });
  AddRepeated(proficiency, "--student", student_ids, "ID", "Only this student");
  AddText(proficiency, "--group", group_id, "ID", "Only this group's students")
      ->excludes("--student");
  AddDetails(proficiency, line.client(),
             "Also each concept's state, the model's version and the watermark");
  AddTime(proficiency, "--at", at, "As of this time, not of each student's last answer");
  AddFrozenModel(proficiency, model_version)->needs("--student");
  AddScoresCommand(line);
  AddExercisesCommand(line);
  CLI::App& predict = line.AddForCourse("predict", "Predict scores", [&] {
    return PrintPredictions(line.client(), pairs_path, files, model_version);
  });
  AddText(predict, "--pairs", pairs_path, "FILE", "CSV: student_id, exercise_id[, occurred_at]")
      ->required();
  AddColumnAliases(predict, files.aliases);
  AddFileOptions(predict, files.options);
  AddTimeOptions(predict, files.times);
  AddFrozenModel(predict, model_version);
  AddDetails(predict, line.client(), "Also the model's version and the watermark");
}

void AddReportCommand(CommandLine& line) {
  auto& choice = line.Keep<ReportChoice>();
  CLI::App& report =
      line.AddForCourse("report", "Write an HTML report on a course, a group or a student",
                        [&] { return Report(line.client(), choice); });
  CLI::Option* student = AddText(report, "--student", choice.student_id, "ID", "On this student");
  CLI::Option* group =
      AddText(report, "--group", choice.group_id, "ID", "On this group")->excludes(student);
  AddTime(report, "--since", choice.since, "Show the change since then, not over the last 30 days")
      ->needs(group)
      ->configurable(false);
  AddTime(report, "--at", choice.at, "As of this time, not of each student's last answer")
      ->needs(group)
      ->configurable(false);
  AddText(report, "--out", choice.out_path, "PATH", "The file to write")->capture_default_str();
  report.remove_option(report.get_option("--format"));
}

void AddFindingCommands(CommandLine& line) {
  auto& choice = line.Keep<ExplanationChoice>();
  CLI::App& explain = line.AddForCourse("explain", "Show the answers that moved a proficiency most",
                                        [&] { return PrintExplanation(line.client(), choice); });
  AddText(explain, "--student", choice.student_id, "ID", "The student")->required();
  AddText(explain, "--concept", choice.concept_id, "ID", "The concept or chapter")->required();
  explain.add_option("--count", choice.count, "How many answers")
      ->capture_default_str()
      ->check(CLI::Range(1, kMaxExplainedAnswers));
  AddTime(explain, "--at", choice.at, "As of this time, not of the student's last answer");

  auto& contradicted_only = line.Keep<bool>();
  line.AddForCourse("prerequisites", "Show the prerequisites, and what the answers say about each",
                    [&] { return PrintPrerequisites(line.client(), contradicted_only); })
      .add_flag("--contradicted", contradicted_only, "Only those that the answers contradict");

  auto& version = line.Keep<int64_t>();
  auto& student_id = line.Keep<std::string>();
  CLI::App& snapshots =
      line.AddForCourse("snapshots", "Show the proficiency that was stored with a model",
                        [&] { return PrintSnapshots(line.client(), version, student_id); });
  snapshots.add_option("--model-version", version, "Not the active model, but this one");
  AddText(snapshots, "--student", student_id, "ID", "Only this student, under every model");
}

void AddHistoryCommands(CommandLine& line) {
  auto& choice = line.Keep<HistoryChoice>();
  CLI::App& history = line.AddForCourse("history", "Show students' proficiency over time", [&] {
    if (choice.student_id.empty() && choice.group_id.empty()) {
      throw CLI::RequiredError("--student or --group");
    }
    return PrintHistory(line.client(), choice);
  });
  AddText(history, "--student", choice.student_id, "ID", "The student");
  AddText(history, "--group", choice.group_id, "ID", "Each student of this group, with --details")
      ->excludes("--student");
  AddDetails(history, line.client(),
             "Also the student, the state, the model's version and the watermark");
  AddRepeated(history, "--concept", choice.concept_ids, "ID", "Only this concept or chapter");
  history.add_option("--max-points", choice.max_points, "At most this many points in time")
      ->capture_default_str()
      ->check(CLI::Range(1, kMaxHistoryPoints));
  AddTime(history, "--at", choice.end, "End with a point as of this time");

  auto& student_id = line.Keep<std::string>();
  auto& at = line.Keep<AsOf>();
  CLI::App& mastered = line.AddForCourse(
      "mastered", "Show the concepts that a student mastered, and when each fades",
      [&] { return PrintMastered(line.client(), student_id, at); });
  AddText(mastered, "--student", student_id, "ID", "The student")->required();
  AddTime(mastered, "--at", at, "As of this time, not of the student's last answer");
}

void AddFeedCommands(CommandLine& line) {
  auto& due = line.Keep<ReviewChoice>();
  CLI::App& reviews = line.AddForCourse("reviews", "Show the reviews that are due",
                                        [&] { return PrintDueReviews(line.client(), due); });
  AddText(reviews, "--student", due.student_id, "ID", "Only this student");
  AddText(reviews, "--group", due.group_id, "ID", "Only this group's students")
      ->excludes("--student");
  AddTime(reviews, "--at", due.due_by, "Those that are due by this time, not by now");
  AddDetails(reviews, line.client(), "Also the model's version and the watermark");

  auto& choice = line.Keep<EventChoice>();
  CLI::App& events = line.AddForCourse("events", "Show what has happened in a course",
                                       [&] { return PrintEvents(line.client(), choice); });
  AddText(events, "--cursor", choice.cursor, "CURSOR", "Only the events after this one, or `now`");
  AddRepeated(events, "--kind", choice.kinds, "KIND", "Only this kind, such as review_due");
  // COGD_WAIT is the switch of `train`.
  AddDuration(events, "--wait", choice.wait, absl::ZeroDuration(),
              "If there is no event yet, wait this long for one")
      ->configurable(false);
}

void AddLabelCommands(CommandLine& line) {
  auto& count = line.Keep<int>(20);
  auto& excluded_ids = line.Keep<std::vector<std::string>>();
  CLI::App* labels = line.AddGroup("labels", "Help with labelling exercises");
  CLI::App& suggest = line.AddForCourse(
      "suggest", "Show the exercises whose labels would help most",
      [&] { return PrintSuggestions(line.client(), count, excluded_ids); }, labels);
  suggest.add_option("--count", count, "How many")
      ->capture_default_str()
      ->check(CLI::Range(1, kMaxBatchIds));
  AddRepeated(suggest, "--exclude", excluded_ids, "ID", "Not this exercise");
  line.AddForCourse(
      "suspects", "Show the given labels that the data contradict",
      [&] { return PrintSuspects(line.client()); }, labels);
  line.AddForCourse(
      "coverage", "Show how well labels cover each concept",
      [&] { return PrintCoverage(line.client()); }, labels);
  CLI::App& sheet = line.AddForCourse(
      "export", "Print a sheet of all labels, to edit and import",
      [&] { return ExportLabels(line.client()); }, labels);
  sheet.preparse_callback([&](size_t) { line.client().format = Format::kSheet; });
  sheet.get_option("--format")->default_str("sheet");
}

void AddNextCommand(CommandLine& line) {
  auto& options = line.Keep<NextOptions>();
  CLI::App& next = line.AddForCourse("next", "Select what to ask next, or say why to stop",
                                     [&] { return PrintNext(line.client(), options); });
  AddText(next, "--student", options.student_id, "ID", "Also use this student's stored answers");
  AddRepeated(next, "--answer", options.answers, "EXERCISE=SCORE[@TIME]",
              "An answer of this test; SCORE is from 0 to 1, or points as in 2/3");
  AddTime(next, "--at", options.at, "As of this time, not of the last answer");
  AddFrozenModel(next, options.model_version);
  next.add_option("--count", options.count, "How many exercises")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  next.add_option("--goal", options.goal, "What they are for")
      ->default_str("measure")
      ->check(CLI::IsMember({"measure", "score", "practise", "review", "learn"}));
  next.add_option("--cut-score", options.cut_score, "Ask what tells most at this scaled score");
  AddRepeated(next, "--concept", options.concept_ids, "ID", "Only this concept or chapter");
  next.add_option("--success-rate", options.success_rate, "The wanted score, unless measuring")
      ->default_str("0.7");

  AddDetails(next, line.client(),
             "Also each pick's reason, and what a stop found; learn implies it");

  AddText(next, "--pool", options.pool_path, "FILE", "Only these. CSV: exercise_id");
  AddRepeated(next, "--exclude", options.excluded_ids, "ID", "Not this exercise");
  next.add_flag("--allow-repeats", options.allows_repeats, "Also exercises with a stored answer");
  AddRepeated(next, "--quota", options.quotas, "CONCEPT=[MIN]:[MAX]", "How many on a concept");
  AddText(next, "--enemies", options.enemies_path, "FILE",
          "At most one of each set. CSV: set_id, exercise_id");
  AddColumnAliases(next, options.files.aliases);
  AddFileOptions(next, options.files.options);
  next.add_option("--draw-from-best", options.draw_from_best, "Draw at random from this many")
      ->capture_default_str();
  AddSeed(next, options.seed);
  next.add_option("--new-exercise-share", options.new_exercise_share,
                  "Not the course's share of new exercises, but this one");

  next.add_option("--min-length", options.min_length, "Ask at least this many");
  next.add_option("--max-length", options.max_length, "Stop after this many");
  next.add_option("--max-interval-width", options.max_interval_width,
                  "Stop once the 90% intervals are this narrow");
  next.add_option("--mastery-confidence", options.mastery_confidence,
                  "Stop once mastery or its absence is this sure");
  next.add_option("--max-standard-error", options.max_standard_error,
                  "Stop once the overall ability is this precise");
  next.add_option("--level-confidence", options.level_confidence,
                  "Stop once the level, or the side of the cut score, is this sure");
}

}  // namespace

void AddDiagnosisCommands(CommandLine& line) {
  AddCourseWork(line);
  AddReportCommand(line);
  AddHistoryCommands(line);
  AddFeedCommands(line);
  AddFindingCommands(line);
  AddNextCommand(line);
  AddLabelCommands(line);
}

}  // namespace cogd
