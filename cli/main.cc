#include <cstdint>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iostream>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "cli/commands/commands.h"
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
    AddFitCommand();
    AddEvaluateCommand();
    AddSimulateCommand();
    for (CLI::App* command : app_.get_subcommands(nullptr)) ReadFromEnvironment(*command);
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
      if (app_.get_subcommands().empty()) throw CLI::RequiredError("A command");
      RefuseIgnoredVariables(*app_.get_subcommands().front());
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
  CLI::App& AddCommand(const char* name, const char* purpose, std::function<absl::Status()> run) {
    return *app_.add_subcommand(name, purpose)->callback([this, run = std::move(run)] {
      chosen_ = run;
    });
  }

  void AddServiceCommands() {
    const auto logging = [this](absl::Status (*run)(const ServeOptions&)) {
      return [this, run] {
        absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfo);
        return run(serve_);
      };
    };
    CLI::App& serve = AddCommand("serve", "Run the gRPC server and a worker", logging(Serve));
    Add(serve, "--listen", serve_.address, "HOST:PORT", "Where to serve gRPC")
        ->capture_default_str();
    Add(serve, "--metrics-listen", serve_.metrics_address, "HOST:PORT", "Where to serve /metrics")
        ->default_str(kDefaultMetricsAddress);
    CLI::Option* folder = Add(serve, "--data-dir", serve_.data_folder, "DIR",
                              "Where the embedded Postgres keeps its data");
    Add(serve, "--database-url", serve_.database_url, "URL", "Use this Postgres instead")
        ->excludes(folder->capture_default_str());
    serve.add_flag("--no-worker", serve_.without_worker, "Leave training to `cogd worker`");
    AddDevice(serve, serve_.device);

    CLI::App& worker = AddCommand("worker", "Run training jobs", logging(Work));
    Add(worker, "--database-url", serve_.database_url, "URL", "The servers' Postgres")->required();
    Add(worker, "--metrics-listen", serve_.metrics_address, "HOST:PORT", "Where to serve /metrics");
    AddDevice(worker, serve_.device);
  }

  CLI::App& AddClientCommand(const char* name, const char* purpose,
                             std::function<absl::Status()> run) {
    CLI::App& command = AddCommand(name, purpose, [this, run = std::move(run)]() -> absl::Status {
      ABSL_RETURN_IF_ERROR(CheckId("--course", client_.course_id));
      return run();
    });
    Add(command, "--server", client_.server, "HOST:PORT", "The server")->capture_default_str();
    Add(command, "--course", client_.course_id, "ID", "The course")->required();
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
    AddClientCommand("proficiency", "Show what students know",
                     [this] { return PrintProficiency(client_, student_ids_); })
        .add_option_function<std::string>(
            "--student", [this](const std::string& id) { student_ids_.push_back(id); },
            "A student; may be repeated. Default: all")
        ->type_name("ID")
        ->trigger_on_parse();  // A list option would read an id in brackets as a list.
    AddClientCommand("exercises", "Show what exercises test",
                     [this] { return PrintExercises(client_); });
    CLI::App& predict = AddClientCommand("predict", "Predict scores",
                                         [this] { return PrintPredictions(client_, pairs_path_); });
    Add(predict, "--pairs", pairs_path_, "FILE", "CSV: student_id, exercise_id")->required();
  }

  void AddFitCommand() {
    CLI::App& fit =
        AddCommand("fit", "Train on files, without a server", [this] { return Fit(fit_); });
    AddFiles(fit, fit_.files);
    fit.get_option("--responses")->required();
    fit.get_option("--concepts")->required();
    Add(fit, "--predict", fit_.pairs_path, "FILE", "CSV: student_id, exercise_id");
    Add(fit, "--out", fit_.out_folder, "DIR", "Where to write the results")->required();
    fit.add_flag("--no-proficiency", fit_.without_proficiency, "Do not write proficiency.csv");
    Add(fit, "--model", fit_.trainer.model, "NAME", "One of " + absl::StrJoin(ModelNames(), ", "))
        ->capture_default_str();
    Add(fit, "--ablation", fit_.trainer.ablation, "NAME[+NAME]",
        "Change the model: " + absl::StrJoin(AblationNames(), ", "));
    AddSeed(fit, fit_.trainer.seed);
    AddDevice(fit, fit_.trainer.device);
    AddFormat(fit, fit_.format);
  }

  void AddEvaluateCommand() {
    CLI::App& evaluate = AddCommand("evaluate", "Compare models on files, by cross-validation",
                                    [this] { return Evaluate(evaluation_); });
    AddFiles(evaluate, evaluation_.files);
    evaluate.get_option("--responses")->required();
    evaluate.get_option("--concepts")->required();
    Add(evaluate, "--true-proficiency", evaluation_.true_proficiency_path, "FILE",
        "CSV: student_id, concept_id, proficiency");
    Add(evaluate, "--out", evaluation_.out_folder, "DIR", "Keep each fold and its results here");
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
    AddSeed(evaluate, evaluation_.seed);
    AddDevice(evaluate, evaluation_.device);
    AddFormat(evaluate, evaluation_.format);
  }

  // CLI::Range would let NaN through.
  static std::string CheckShare(const std::string& text) {
    double share = 0;
    if (absl::SimpleAtod(text, &share) && share >= 0 && share <= 1) return "";
    return "\"" + text + "\" is not a share from 0 to 1, such as 0.1";
  }

  void AddSimulateCommand() {
    CLI::App& simulate = AddCommand("simulate", "Write a synthetic course with its ground truth",
                                    [this] { return WriteSimulation(simulation_, out_folder_); });
    Add(simulate, "--out", out_folder_, "DIR", "Where to write it")->required();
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

  // An empty value, as from an unset shell variable, must not pass for an absent flag.
  static CLI::Option* Add(CLI::App& command, const char* flag, std::string& value, const char* kind,
                          const std::string& purpose) {
    return command.add_option(flag, value, purpose)
        ->type_name(kind)
        ->check([](const std::string& given) { return given.empty() ? "the value is empty" : ""; });
  }

  static void AddFiles(CLI::App& command, CourseFiles& files) {
    Add(command, "--responses", files.responses, "FILE",
        "CSV: student_id, exercise_id, score[, max_score, occurred_at, event_id]");
    Add(command, "--labels", files.labels, "FILE", "CSV: exercise_id, concept_id");
    Add(command, "--concepts", files.concepts, "FILE", "CSV: concept_id[, parent_id, name]");
  }

  static void AddDevice(CLI::App& command, std::string& device) {
    command.add_option("--device", device, "Where to train")
        ->capture_default_str()
        ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  }

  template <typename Integer>
  static void AddSeed(CLI::App& command, Integer& seed) {
    command.add_option("--seed", seed, "One seed gives one result")
        ->capture_default_str()
        ->check(CLI::Range(int64_t{0}, std::numeric_limits<int64_t>::max(), "NOT NEGATIVE"));
  }

  static void AddFormat(CLI::App& command, Format& format) {
    const auto choose = [&format](const std::string& name) {
      if (name == "csv") format = Format::kCsv;
      if (name == "json") format = Format::kJson;
    };
    command.add_option_function<std::string>("--format", choose, "How to print the result")
        ->default_str("table")
        ->check(CLI::IsMember({"table", "csv", "json"}));
  }

  // --data-dir comes from COGD_DATA_DIR, and so on.
  static void ReadFromEnvironment(CLI::App& command) {
    for (CLI::Option* option : command.get_options()) {
      if (option == command.get_help_ptr()) continue;
      option->envname("COGD_" + absl::AsciiStrToUpper(
                                    absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}})));
    }
  }

  // CLI11 silently skips a variable whose value fails the option's check.
  static void RefuseIgnoredVariables(const CLI::App& command) {
    for (const CLI::Option* option : command.get_options()) {
      const char* value = std::getenv(option->get_envname().c_str());
      if (option->empty() && value != nullptr && *value != '\0') {
        throw CLI::ValidationError(option->get_envname(), std::string(value) + " is not valid");
      }
    }
  }

  CLI::App app_{"Cognitive diagnosis from students' answers and a few concept labels.", "cogd"};
  std::function<absl::Status()> chosen_;

  ServeOptions serve_;
  ClientOptions client_;
  CourseFiles files_;
  bool wait_ = false;
  std::vector<std::string> student_ids_;
  std::string pairs_path_;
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
