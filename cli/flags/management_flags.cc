#include <cstdint>
#include <string>

#include "cli/commands/groups.h"
#include "cli/commands/management.h"
#include "cli/commands/students.h"
#include "cli/flags/command_line.h"
#include "cli/flags/kinds.h"

namespace cogd {
namespace {

void AddSettings(CLI::App& command, SettingChanges& changes) {
  command.option_defaults()->configurable(false);
  command.add_option("--mastery-threshold", changes.mastery_threshold,
                     "The proficiency that counts as mastery");
  AddAttemptPolicy(command, changes.attempt_policy);
  command.add_option("--retrain-automatically", changes.retrains_automatically, "true or false");
  command.add_option("--min-new-responses", changes.min_new_responses,
                     "This many make training due");
  AddDuration(command, "--debounce", changes.debounce, absl::ZeroDuration(),
              "Due training waits for this much quiet");
  command.add_option("--seed", changes.seed, "Seeds training");
  command.add_option("--keep-models", changes.kept_models,
                     "Keep the newest this many; 0 keeps all");
  command.add_option("--keep-monthly", changes.keeps_monthly_models,
                     "Also keep the last model of each month: true or false");
  command.add_option("--keep-snapshots", changes.kept_models_with_snapshots,
                     "Keep the snapshots of this many models; 0 keeps all");
  command.add_option("--new-exercise-share", changes.new_exercise_share,
                     "Reserve this share of selections for new exercises");
  command.add_option("--max-exposure", changes.max_exposure,
                     "No exercise is in more than this share of adaptive tests; 0 for no cap");
  AddScale(command, changes.scale);
}

void AddCourseCommands(CommandLine& line) {
  ClientOptions& client = line.client();
  auto& changes = line.Keep<SettingChanges>();
  CLI::App* courses = line.AddGroup("courses", "List, set up and delete courses");
  CLI::App& list = line.Add(
      "list", "Show the courses and their settings", [&] { return PrintCourses(client); }, courses);
  AddServer(list, client.server);
  AddFormat(list, client.format);
  auto& source_id = line.Keep<std::string>();
  CLI::App& create = line.AddForCourse(
      "create", "Create a course", [&] { return CreateCourse(client, changes, source_id); },
      courses);
  AddSettings(create, changes);
  AddText(create, "--from", source_id, "ID",
          "Start with this course's settings, catalogue and model, but not its students");
  CLI::App& update = line.AddForCourse(
      "update", "Change a course's settings", [&] { return UpdateCourse(client, changes); },
      courses);
  AddSettings(update, changes);
  update.add_flag("--no-levels", changes.clears_levels, "Remove the levels")->excludes("--level");
  auto& is_sure = line.Keep<bool>();
  const auto delete_if_sure = [&] {
    if (!is_sure) throw CLI::RequiredError("deleting a course cannot be undone, so --yes");
    return DeleteCourse(client);
  };
  line.AddForCourse("delete", "Delete a course and all its data", delete_if_sure, courses)
      .add_flag("--yes", is_sure, "Confirm it")
      ->configurable(false);
}

void AddTrainingCommands(CommandLine& line) {
  const ClientOptions& client = line.client();
  auto& job_id = line.Keep<int64_t>();
  CLI::App* jobs = line.AddGroup("jobs", "List and cancel training jobs");
  line.AddForCourse(
      "list", "Show a course's jobs, newest first", [&] { return PrintJobs(client); }, jobs);
  line.AddForCourse(
          "cancel", "End a waiting or running job", [&] { return CancelJob(client, job_id); }, jobs)
      .add_option("--job-id", job_id, "The job")
      ->configurable(false)
      ->required();

  auto& version = line.Keep<int64_t>();
  auto& pin = line.Keep<bool>();
  CLI::App* models = line.AddGroup("models", "List, roll back and pin models");
  AddDetails(line.AddForCourse(
                 "list", "Show a course's models, newest first",
                 [&] { return PrintModels(client); }, models),
             line.client(), "Also show how each was trained, and how well founded it is");
  line.AddForCourse(
      "accuracy", "Show how well each model forecast the answers after its training",
      [&] { return PrintLiveAccuracy(client); }, models);
  CLI::App& activate = line.AddForCourse(
      "activate", "Choose the active model, and pin or unpin it",
      [&] { return ActivateModel(client, version, pin); }, models);
  activate.option_defaults()->configurable(false);
  activate.add_option("--model-version", version, "Without it, the active one");
  activate.add_flag("--pin", pin, "Keep it active when newer ones are trained");
}

void AddResponseCommands(CommandLine& line) {
  const ClientOptions& client = line.client();
  auto& choice = line.Keep<ResponseChoice>();
  CLI::App* responses =
      line.AddGroup("responses", "List, export, regrade and void stored responses");
  CLI::App& list = line.AddForCourse(
      "list", "Show them, as `import` reads them", [&] { return PrintResponses(client, choice); },
      responses);
  list.add_flag("--show-voided", choice.with_voided, "Also voided ones, which have no score");
  AddTime(list, "--since", choice.since, "Only those at or after this time");
  AddTime(list, "--until", choice.until, "Only those before this time");
  list.add_flag("--by-time", choice.is_by_time, "Earliest first, not by student");
  AddDetails(list, line.client(), "Also each response's id and the watermark");
  auto& since_watermark = line.Keep<int64_t>();
  line.AddForCourse(
          "changes", "Show what was stored, corrected or erased since a watermark",
          [&] { return PrintChanges(client, since_watermark); }, responses)
      .add_option("--since-watermark", since_watermark, "As the last export ended")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
  CLI::App& cancel = line.AddForCourse(
      "void", "Take away the scores of those that match all the flags",
      [&] { return VoidResponses(client, choice); }, responses);
  cancel.option_defaults()->configurable(false);
  AddRepeated(cancel, "--event", choice.event_ids, "ID", "With this event id");
  for (CLI::App* command : {&list, &cancel}) {
    AddText(*command, "--student", choice.student_id, "ID", "Of this student");
    AddText(*command, "--exercise", choice.exercise_id, "ID", "To this exercise");
  }
  auto& keys = line.Keep<std::vector<std::string>>();
  CLI::App& regrade = line.AddForCourse(
      "regrade", "Score an exercise's responses again, by their choice",
      [&] { return RegradeExercise(client, choice.exercise_id, keys); }, responses);
  regrade.option_defaults()->configurable(false);
  AddText(regrade, "--exercise", choice.exercise_id, "ID", "The exercise")->required();
  AddRepeated(regrade, "--key", keys, "CHOICE", "An option that is right")->required();
  AddText(line.AddForCourse("erase", "Delete all that is stored about a student",
                            [&] { return EraseStudent(client, choice.student_id); }),
          "--student", choice.student_id, "ID", "The student")
      ->configurable(false)
      ->required();
}

void AddGroupCommands(CommandLine& line) {
  const ClientOptions& client = line.client();
  auto& id = line.Keep<std::string>();
  CLI::App* groups =
      line.AddGroup("groups", "Keep and summarise sets of students, such as classes");
  auto& file = line.Keep<RosterFile>();
  CLI::App& import = line.AddForCourse(
      "import", "Set the students of each group in a file",
      [&] { return ImportGroups(client, file); }, groups);
  AddText(import, "--groups", file.path, "FILE", "group_id, student_id[, group_name]")->required();
  AddFileOptions(import, file.options);
  AddColumnAliases(import, file.aliases);

  auto& student_id = line.Keep<std::string>();
  AddText(line.AddForCourse(
              "list", "Show the groups", [&] { return PrintGroups(client, student_id); }, groups),
          "--student", student_id, "ID", "Only this student's");
  AddText(line.AddForCourse(
              "members", "Show their students, as `groups import` reads them",
              [&] { return PrintMembers(client, id); }, groups),
          "--group", id, "ID", "Only this group's");

  auto& choice = line.Keep<SummaryChoice>();
  CLI::App& summary = line.AddForCourse(
      "summary", "Show where a group lags, and who needs help with what",
      [&] { return PrintGroupSummary(client, id, choice); }, groups);
  AddTime(summary, "--since", choice.since, "Also show the change since this time");
  AddTime(summary, "--at", choice.at, "As of this time, not of each student's last answer");
  summary.add_flag("--by-student", choice.is_by_student,
                   "A row for each student, not each concept");

  auto& edit = line.Keep<GroupEdit>();
  CLI::App& update = line.AddForCourse(
      "update", "Create or change a group", [&] { return UpdateGroup(client, id, edit); }, groups);
  update.option_defaults()->configurable(false);
  update.add_option("--name", edit.name, "Its name");
  AddRepeated(update, "--add", edit.added_ids, "ID", "Add this student");
  AddRepeated(update, "--remove", edit.removed_ids, "ID", "Remove this student");
  CLI::App& remove = line.AddForCourse(
      "delete", "Delete a group, but not its students", [&] { return DeleteGroup(client, id); },
      groups);
  remove.option_defaults()->configurable(false);
  for (CLI::App* command : {&summary, &update, &remove}) {
    AddText(*command, "--group", id, "ID", "The group")->required();
  }
}

void AddStudentCommands(CommandLine& line) {
  CLI::App* students = line.AddGroup("students", "Find, rank and name students");
  auto& choice = line.Keep<StudentChoice>();
  CLI::App& list = line.AddForCourse(
      "list", "Show the students in order", [&] { return PrintStudents(line.client(), choice); },
      students);
  AddText(list, "--group", choice.group_id, "ID", "Only this group's");
  AddText(list, "--search", choice.query, "WORDS", "Only those with these in their id or name");
  CLI::Option* order =
      list.add_option("--order", choice.order, "By this, and not by name")
          ->check(CLI::IsMember({"proficiency", "mastered", "answers", "last-answer"}));
  AddText(list, "--concept", choice.concept_id, "ID", "By the proficiency in this concept")
      ->excludes(order);
  list.add_flag("--descending", choice.is_descending, "The highest first");

  auto& file = line.Keep<RosterFile>();
  CLI::App& import = line.AddForCourse(
      "import", "Set the students' names", [&] { return ImportStudentNames(line.client(), file); },
      students);
  AddText(import, "--names", file.path, "FILE", "student_id, student_name")->required();
  AddFileOptions(import, file.options);
  AddColumnAliases(import, file.aliases);
}

}  // namespace

void AddManagementCommands(CommandLine& line) {
  AddCourseCommands(line);
  AddTrainingCommands(line);
  AddResponseCommands(line);
  AddGroupCommands(line);
  AddStudentCommands(line);
}

}  // namespace cogd
