#include <cstdlib>
#include <exception>
#include <functional>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_join.h>

#include "cli/commands/commands.h"
#include "cli/flags.h"
#include "server/validation.h"

namespace cogd {
namespace {

constexpr int kUsageExitCode = 2;

// The flags of every subcommand, and what each one runs.
class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "cogd " COGD_VERSION);
    app_.require_subcommand(0, 1);
    AddServiceCommands();
    AddClientCommands();
    AddNextCommand();
    AddLabelCommands();
    AddFitCommand();
    AddEvaluateCommand();
    AddSimulateCommand();
    for (CLI::App* command : app_.get_subcommands(nullptr)) {
      ReadFromEnvironment(*command);
      for (CLI::App* part : command->get_subcommands(nullptr)) ReadFromEnvironment(*part);
    }
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
      if (app_.get_subcommands().empty()) throw CLI::RequiredError("A command");
      const CLI::App* command = app_.get_subcommands().front();
      if (!command->get_subcommands().empty()) command = command->get_subcommands().front();
      RefuseIgnoredVariables(*command);
      RefuseSharedInput(*command);
      if (app_.got_subcommand("fit")) RequireCourse(fit_.files);
      if (app_.got_subcommand("evaluate")) RequireCourse(evaluation_.files);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      std::cerr << "cogd: " << Printable(error.what()) << "; see --help\n";
      return kUsageExitCode;
    }
    const absl::Status status = chosen_();
    if (status.ok()) return EXIT_SUCCESS;
    std::cerr << "cogd: " << Printable(status.message()) << '\n';
    return EXIT_FAILURE;
  }

 private:
  CLI::App& AddCommand(const char* name, const char* purpose, std::function<absl::Status()> run,
                       CLI::App* group = nullptr) {
    return *(group != nullptr ? group : &app_)
                ->add_subcommand(name, purpose)
                ->callback([this, run = std::move(run)] { chosen_ = run; });
  }

  void AddServiceCommands() {
    const auto logging = [this](absl::Status (*run)(const ServeOptions&)) {
      return [this, run] {
        absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfo);
        return run(serve_);
      };
    };
    CLI::App& serve = AddCommand("serve", "Run the gRPC server and a worker", logging(Serve));
    AddText(serve, "--listen", serve_.address, "HOST:PORT", "Where to serve gRPC")
        ->capture_default_str();
    AddText(serve, "--metrics-listen", serve_.metrics_address, "HOST:PORT",
            "Where to serve /metrics")
        ->default_str(kDefaultMetricsAddress);
    CLI::Option* folder = AddText(serve, "--data-dir", serve_.data_folder, "DIR",
                                  "Where the embedded Postgres keeps its data");
    AddText(serve, "--database-url", serve_.database_url, "URL", "Use this Postgres instead")
        ->excludes(folder->capture_default_str());
    serve.add_flag("--no-worker", serve_.without_worker, "Leave training to `cogd worker`");
    AddDevice(serve, serve_.device);

    CLI::App& worker = AddCommand("worker", "Run training jobs", logging(Work));
    AddText(worker, "--database-url", serve_.database_url, "URL", "The servers' Postgres")
        ->required();
    AddText(worker, "--metrics-listen", serve_.metrics_address, "HOST:PORT",
            "Where to serve /metrics");
    AddDevice(worker, serve_.device);
  }

  CLI::App& AddClientCommand(const char* name, const char* purpose,
                             std::function<absl::Status()> run, CLI::App* group = nullptr) {
    CLI::App& command = AddCommand(
        name, purpose,
        [this, run = std::move(run)]() -> absl::Status {
          ABSL_RETURN_IF_ERROR(CheckId("--course", client_.course_id));
          return run();
        },
        group);
    AddText(command, "--server", client_.server, "HOST:PORT", "The server")->capture_default_str();
    AddText(command, "--course", client_.course_id, "ID", "The course")->required();
    AddFormat(command, client_.format);
    return command;
  }

  void AddClientCommands() {
    AddFiles(AddClientCommand("import", "Send files to a course, creating it if it is new",
                              [this] { return Import(client_, files_); }),
             files_);
    AddClientCommand("train", "Start training", [this] {
      return StartTraining(client_, wait_);
    }).add_flag("--wait", wait_, "Show progress until the model is ready");
    AddRepeated(AddClientCommand("proficiency", "Show what students know",
                                 [this] { return PrintProficiency(client_, student_ids_); }),
                "--student", student_ids_, "ID", "Only this student");
    AddClientCommand("exercises", "Show what exercises test",
                     [this] { return PrintExercises(client_); });
    CLI::App& predict = AddClientCommand("predict", "Predict scores", [this] {
      return PrintPredictions(client_, pairs_path_, files_.aliases);
    });
    AddText(predict, "--pairs", pairs_path_, "FILE", "CSV: student_id, exercise_id")->required();
    AddColumnAliases(predict, files_.aliases);
    CLI::App& report = AddClientCommand("report", "Write an HTML report on a course or a student",
                                        [this] { return Report(client_, student_id_, out_path_); });
    AddText(report, "--student", student_id_, "ID", "On this student");
    AddText(report, "--out", out_path_, "PATH", "The file to write")->capture_default_str();
    report.remove_option(report.get_option("--format"));
  }

  void AddLabelCommands() {
    CLI::App* labels =
        app_.add_subcommand("labels", "Help with labelling exercises")->require_subcommand(1);
    CLI::App& suggest = AddClientCommand(
        "suggest", "Show the exercises whose labels would help most",
        [this] { return PrintSuggestions(client_, suggestion_count_, excluded_ids_); }, labels);
    suggest.add_option("--count", suggestion_count_, "How many")
        ->capture_default_str()
        ->check(CLI::Range(1, kMaxBatchIds));
    AddRepeated(suggest, "--exclude", excluded_ids_, "ID", "Not this exercise");
    AddClientCommand(
        "suspects", "Show the given labels that the data contradict",
        [this] { return PrintSuspects(client_); }, labels);
    AddClientCommand(
        "coverage", "Show how well labels cover each concept",
        [this] { return PrintCoverage(client_); }, labels);
    CLI::App& sheet = AddClientCommand(
        "export", "Print a sheet of all labels, to edit and import",
        [this] { return ExportLabels(client_); }, labels);
    sheet.preparse_callback([this](size_t) { client_.format = Format::kSheet; });
    sheet.get_option("--format")->default_str("sheet");
  }

  void AddNextCommand() {
    CLI::App& next = AddClientCommand("next", "Select what to ask next, or say why to stop",
                                      [this] { return PrintNext(client_, next_); });
    AddText(next, "--student", next_.student_id, "ID", "Also use this student's stored answers");
    AddRepeated(next, "--answer", next_.answers, "EXERCISE=SCORE", "An answer of this test");
    next.add_option("--model-version", next_.model_version, "Not the active model, but this one");
    next.add_option("--count", next_.count, "How many exercises")
        ->capture_default_str()
        ->check(CLI::PositiveNumber);
    next.add_option("--goal", next_.goal, "What they are for")
        ->capture_default_str()
        ->check(CLI::IsMember({"measure", "practise"}));
    AddRepeated(next, "--concept", next_.concept_ids, "ID", "Only this concept or chapter");
    next.add_option("--success-rate", next_.success_rate, "The wanted score in practice")
        ->default_str("0.7");

    AddText(next, "--pool", next_.pool_path, "FILE", "Only these. CSV: exercise_id");
    AddRepeated(next, "--exclude", next_.excluded_ids, "ID", "Not this exercise");
    next.add_flag("--allow-repeats", next_.allows_repeats, "Also exercises with a stored answer");
    AddRepeated(next, "--quota", next_.quotas, "CONCEPT=[MIN]:[MAX]", "How many on a concept");
    AddText(next, "--enemies", next_.enemies_path, "FILE",
            "At most one of each set. CSV: set_id, exercise_id");
    AddColumnAliases(next, next_.aliases);
    next.add_option("--draw-from-best", next_.draw_from_best, "Draw at random from this many")
        ->capture_default_str();
    AddSeed(next, next_.seed);

    next.add_option("--min-length", next_.min_length, "Ask at least this many");
    next.add_option("--max-length", next_.max_length, "Stop after this many");
    next.add_option("--max-interval-width", next_.max_interval_width,
                    "Stop once the 90% intervals are this narrow");
    next.add_option("--mastery-confidence", next_.mastery_confidence,
                    "Stop once mastery or its absence is this sure");
  }

  void AddFitCommand() {
    CLI::App& fit =
        AddCommand("fit", "Train on files, without a server", [this] { return Fit(fit_); });
    AddFiles(fit, fit_.files);
    AddText(fit, "--predict", fit_.pairs_path, "FILE", "CSV: student_id, exercise_id");
    AddText(fit, "--out", fit_.out_folder, "DIR", "Where to write the results")->required();
    fit.add_flag("--no-proficiency", fit_.without_proficiency, "Do not write proficiency.csv");
    AddText(fit, "--model", fit_.trainer.model, "NAME",
            "One of " + absl::StrJoin(ModelNames(), ", "))
        ->capture_default_str();
    AddText(fit, "--ablation", fit_.trainer.ablation, "NAME[+NAME]",
            "Change the model: " + absl::StrJoin(AblationNames(), ", "));
    AddSeed(fit, fit_.trainer.seed);
    AddDevice(fit, fit_.trainer.device);
    AddFormat(fit, fit_.format);
  }

  void AddEvaluateCommand() {
    CLI::App& evaluate = AddCommand(
        "evaluate", "Compare models on files, by cross-validation",
        [this] { return (evaluation_.is_adaptive ? EvaluateAdaptive : Evaluate)(evaluation_); });
    AddFiles(evaluate, evaluation_.files);
    AddText(evaluate, "--true-proficiency", evaluation_.true_proficiency_path, "FILE",
            "CSV: student_id, concept_id, proficiency");
    AddText(evaluate, "--out", evaluation_.out_folder, "DIR",
            "Keep each fold and its results here");
    evaluate
        .add_option("--models", evaluation_.models, "Any of " + absl::StrJoin(ModelNames(), ", "))
        ->type_name("NAME,...")
        ->default_str(std::string(kDefaultModel))
        ->delimiter(',');
    evaluate
        .add_option("--ablations", evaluation_.ablations,
                    "Also with each of these changes: " + absl::StrJoin(AblationNames(), ", "))
        ->type_name("NAME[+NAME],...")
        ->delimiter(',');
    evaluate
        .add_option("--label-shares", evaluation_.label_shares,
                    "How many of the labelled exercises keep their labels")
        ->type_name("SHARE,...")
        ->default_str("1")
        ->delimiter(',')
        ->check(CheckShare);
    evaluate.add_option("--folds", evaluation_.folds, "How many of the five folds to run")
        ->capture_default_str()
        ->check(CLI::Range(1, kFoldCount));
    evaluate.add_flag("--shuffle", evaluation_.shuffles_order, "Hide the order of the answers");
    CLI::Option* adaptive = evaluate.add_flag("--adaptive", evaluation_.is_adaptive,
                                              "Compare ways to select exercises, not models");
    adaptive->excludes("--models", "--ablations", "--out");
    evaluate.add_option("--lengths", evaluation_.lengths, "The lengths of the tests")
        ->type_name("N,...")
        ->delimiter(',')
        ->check(CLI::Range(1, 1000))
        ->needs(adaptive);
    AddSeed(evaluate, evaluation_.seed);
    AddDevice(evaluate, evaluation_.device);
    AddFormat(evaluate, evaluation_.format);
  }

  void AddSimulateCommand() {
    CLI::App& simulate = AddCommand("simulate", "Write a synthetic course with its ground truth",
                                    [this] { return WriteSimulation(simulation_, out_folder_); });
    AddText(simulate, "--out", out_folder_, "DIR", "Where to write it")->required();
    simulate.option_defaults()->always_capture_default();
    simulate.add_option("--students", simulation_.students, "How many students");
    simulate.add_option("--exercises", simulation_.exercises, "How many exercises");
    simulate.add_option("--concepts", simulation_.concepts, "How many leaf concepts");
    simulate.add_option("--answers-per-student", simulation_.answers_per_student,
                        "On average; as many as there are exercises makes one fixed test");
    simulate.add_option("--concepts-per-exercise", simulation_.concepts_per_exercise,
                        "Each exercise tests from one concept up to this many");
    simulate.add_option("--label-share", simulation_.label_share,
                        "The share of labelled exercises");
    AddSeed(simulate, simulation_.seed);
  }

  CLI::App app_{"Cognitive diagnosis from students' answers and a few concept labels.", "cogd"};
  std::function<absl::Status()> chosen_;

  ServeOptions serve_;
  ClientOptions client_;
  CourseFiles files_;
  bool wait_ = false;
  std::vector<std::string> student_ids_;
  std::string pairs_path_;
  std::string student_id_;
  std::string out_path_ = "report.html";
  int suggestion_count_ = 20;
  std::vector<std::string> excluded_ids_;
  NextOptions next_;
  FitOptions fit_;
  EvaluateOptions evaluation_;
  SimulationOptions simulation_;
  std::string out_folder_;
};

}  // namespace
}  // namespace cogd

int main(int argc, char** argv) try {
  absl::InitializeLog();
  return cogd::CommandLine().Run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "cogd: " << error.what() << '\n';
  return EXIT_FAILURE;
}
