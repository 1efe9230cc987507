#include <string>

#include <absl/status/status_macros.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include "cli/commands/offline_commands.h"
#include "cli/flags/command_line.h"
#include "cli/flags/kinds.h"
#include "encoder/download.h"

namespace cogd {
namespace {

// CLI::Range would let NaN through.
std::string CheckShareText(const std::string& text) {
  double share = 0;
  if (absl::SimpleAtod(text, &share) && share >= 0 && share <= 1) return "";
  return "\"" + text + "\" is not a share from 0 to 1, such as 0.1";
}

void RequireConcepts(const CourseFiles& files) {
  if (files.concepts.empty() && files.labels.empty() && files.platform.empty()) {
    throw CLI::RequiredError("--concepts or --labels");
  }
}

void AddFitCommand(CommandLine& line) {
  auto& options = line.Keep<FitOptions>();
  auto& encoder_folder = line.Keep<std::string>();
  CLI::App& fit = line.Add("fit", "Train on files, without a server", [&]() -> absl::Status {
    if (options.files.responses.empty() && options.files.exercises.empty()) {
      throw CLI::RequiredError("--responses or --exercises");
    }
    if (!options.groups_path.empty()) RequireTwoGroups(options.group_ids);
    ABSL_ASSIGN_OR_RETURN(options.trainer.encoder, OpenKeptEncoder(encoder_folder));
    return Fit(options);
  });
  AddFiles(fit, options.files);
  AddAttemptPolicy(fit, options.files.attempt_policy);
  AddText(fit, "--predict", options.pairs_path, "FILE",
          "CSV: student_id, exercise_id[, occurred_at]");
  AddText(fit, "--out", options.out_folder, "DIR", "Where to write the results")->required();
  fit.add_flag("--no-proficiency", options.without_proficiency, "Do not write proficiency.csv");
  AddScale(fit, options.scale);
  AddText(fit, "--groups", options.groups_path, "FILE", "Test for bias. CSV: group_id, student_id")
      ->configurable(false);
  AddTwoGroups(fit, options.group_ids);
  fit.get_option("--group")->needs("--groups");
  AddText(fit, "--model", options.trainer.model, "NAME",
          "One of " + absl::StrJoin(ModelNames(), ", "))
      ->capture_default_str();
  AddText(fit, "--ablation", options.trainer.ablation, "NAME[+NAME]",
          "Change the model: " + absl::StrJoin(AblationNames(), ", "));
  AddSeed(fit, options.trainer.seed);
  AddDevice(fit, options.trainer.device);
  AddEncoder(fit, encoder_folder);
  AddFormat(fit, options.format);
}

void AddEvaluateCommand(CommandLine& line) {
  auto& options = line.Keep<EvaluateOptions>();
  auto& encoder_folder = line.Keep<std::string>();
  CLI::App& evaluate =
      line.Add("evaluate", "Compare models on files, by cross-validation", [&]() -> absl::Status {
        if (options.files.responses.empty()) throw CLI::RequiredError("--responses");
        RequireConcepts(options.files);
        if (!options.test_students_path.empty()) options.folds = 1;
        ABSL_ASSIGN_OR_RETURN(options.trainer.encoder, OpenKeptEncoder(encoder_folder));
        if (options.is_live) return EvaluateLive(options);
        if (options.is_forward) return EvaluateForward(options);
        return (options.is_adaptive ? EvaluateAdaptive : Evaluate)(options);
      });
  AddFiles(evaluate, options.files);
  AddAttemptPolicy(evaluate, options.files.attempt_policy);
  AddText(evaluate, "--true-proficiency", options.true_proficiency_path, "FILE",
          "CSV: student_id, concept_id, proficiency[, occurred_at]");
  AddText(evaluate, "--out", options.out_folder, "DIR", "Keep each fold and its results here");
  evaluate.add_option("--models", options.models, "Any of " + absl::StrJoin(ModelNames(), ", "))
      ->type_name("NAME,...")
      ->default_str(std::string(kDefaultModel))
      ->delimiter(',');
  evaluate
      .add_option("--ablations", options.ablations,
                  "Also with each of these changes: " + absl::StrJoin(AblationNames(), ", "))
      ->type_name("NAME[+NAME],...")
      ->delimiter(',');
  evaluate
      .add_option("--label-shares", options.label_shares,
                  "How many of the labelled exercises keep their labels")
      ->type_name("SHARE,...")
      ->default_str("1")
      ->delimiter(',')
      ->check(CheckShareText);
  evaluate.add_option("--folds", options.folds, "How many of the five folds to run")
      ->capture_default_str()
      ->check(CLI::Range(1, kFoldCount));
  evaluate.add_flag("--shuffle", options.shuffles_order, "Hide the order of the answers");
  CLI::Option* adaptive = evaluate.add_flag("--adaptive", options.is_adaptive,
                                            "Compare ways to select exercises, not models");
  adaptive->excludes("--models", "--ablations", "--out");
  CLI::Option* forward = evaluate.add_flag(
      "--forward", options.is_forward,
      "Hold out students, and predict each of their answers from the earlier ones");
  forward->excludes("--adaptive", "--shuffle");
  AddText(evaluate, "--test-students", options.test_students_path, "FILE",
          "The students to hold out, with one id on each line")
      ->needs(forward)
      ->excludes("--folds");
  CLI::Option* live =
      evaluate.add_flag("--live", options.is_live,
                        "Replay the course by the calendar, from its first day, beside Elo");
  live->excludes("--adaptive", "--forward", "--models", "--ablations", "--label-shares", "--folds",
                 "--shuffle", "--true-proficiency", "--out");
  evaluate.add_option("--first", options.live.max_answers, "Replay only this many answers")
      ->type_name("N")
      ->check(CLI::PositiveNumber)
      ->needs(live);
  evaluate
      .add_option("--retrain-every", options.live.retrain_every,
                  "Answers between trainings, or a tenth of all so far if that is more")
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::PositiveNumber)
      ->needs(live);
  evaluate.add_option("--lengths", options.lengths, "The lengths of the tests")
      ->type_name("N,...")
      ->delimiter(',')
      ->check(CLI::Range(1, 1000))
      ->needs(adaptive);
  AddSeed(evaluate, options.trainer.seed);
  AddDevice(evaluate, options.trainer.device);
  AddEncoder(evaluate, encoder_folder);
  AddFormat(evaluate, options.format);
}

void AddEncoderCommands(CommandLine& line) {
  CLI::App* encoder = line.AddGroup("encoder", "Get and try a sentence encoder");
  auto& name = line.Keep(std::string(kDefaultEncoder));
  auto& folder = line.Keep<std::string>();
  CLI::App& download = line.Add(
      "download", "Get a sentence-transformers model from huggingface.co",
      [&] { return DownloadEncoderTo(name, folder); }, encoder);
  AddText(download, "NAME", name, "", "The model")->capture_default_str()->configurable(false);
  AddText(download, "--out", folder, "DIR", "Where to put it")->required();

  auto& options = line.Keep<EmbedOptions>();
  CLI::App& embed = line.Add(
      "embed", "Print the embeddings of exercises' texts", [&] { return PrintEmbeddings(options); },
      encoder);
  AddEncoder(embed, options.encoder_folder)->required();
  AddText(embed, "--exercises", options.files.exercises, "FILE", "CSV: exercise_id, text")
      ->required();
  AddFileOptions(embed, options.files.options);
  AddColumnAliases(embed, options.files.aliases);
  AddDevice(embed, options.device);
  AddFormat(embed, options.format);
}

void AddSimulateCommand(CommandLine& line) {
  auto& options = line.Keep<SimulationOptions>();
  auto& out_folder = line.Keep<std::string>();
  auto& until = line.Keep<AsOf>();
  CLI::App& simulate = line.Add("simulate", "Write a synthetic course with its ground truth",
                                [&] { return WriteSimulation(options, until, out_folder); });
  AddText(simulate, "--out", out_folder, "DIR", "Where to write it")->required();
  simulate.add_flag("--learning", options.has_learning,
                    "Students learn and forget over weeks, and repeat exercises");
  AddTime(simulate, "--until", until, "Each student stops in the ten days before this")
      ->needs("--learning");
  simulate.option_defaults()->always_capture_default();
  simulate.add_option("--students", options.students, "How many students");
  simulate.add_option("--exercises", options.exercises, "How many exercises");
  simulate.add_option("--concepts", options.concepts, "How many leaf concepts");
  simulate.add_option("--answers-per-student", options.answers_per_student,
                      "On average; as many as there are exercises makes one fixed test");
  simulate.add_option("--concepts-per-exercise", options.concepts_per_exercise,
                      "Each exercise tests from one concept up to this many");
  simulate.add_option("--label-share", options.label_share, "The share of labelled exercises");
  AddSeed(simulate, options.seed);
}

}  // namespace

void AddOfflineCommands(CommandLine& line) {
  AddFitCommand(line);
  AddEvaluateCommand(line);
  AddEncoderCommands(line);
  AddSimulateCommand(line);
}

}  // namespace cogd
