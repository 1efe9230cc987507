// Times training against its rivals, and at several sizes. See docs/figures.md.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <iostream>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <absl/time/clock.h>

#include "cli/files/input_files.h"
#include "cli/output/table_writer.h"
#include "launcher/trainer.h"
#include "tests/benchmarks/fit_cost.h"
#include "tests/benchmarks/releases.h"
#include "tests/support/process.h"
#include "tests/support/real_data.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

using Words = std::vector<std::string>;

constexpr int kFitRepeats = 7;
constexpr int kTimedEpochs = 8;

// The trainer reports once after each epoch.
double TimeDcdPaperEpoch(const std::string& folder, const std::string& device) {
  const DataSet data = Must(ReadKnownCourse({folder + "/responses.csv", folder + "/labels.csv",
                                             folder + "/concepts.csv"}))
                           .data;
  const double epochs_in_all = DcdOptions::Published().max_epochs;
  double first_epoch = 0;
  double last_epoch = 0;
  absl::Time first;
  absl::Time last;
  const absl::Status status =
      RunTrainer(data, {}, {.device = device, .model = "dcd-paper"}, [&](const Progress& progress) {
        if (const double epoch = progress.done * epochs_in_all; epoch > last_epoch) {
          last_epoch = epoch;
          last = absl::Now();
        }
        if (first_epoch == 0) {
          first_epoch = last_epoch;
          first = last;
        }
        return last_epoch < first_epoch + kTimedEpochs;
      }).status();
  if (!absl::IsCancelled(status)) Must(status);
  return absl::ToDoubleSeconds(last - first) / (last_epoch - first_epoch);
}

void CompareWithPublishedRecipe(const std::string& folder, const std::string& device) {
  const unsigned cores = std::thread::hardware_concurrency();
  Words flags = {"--device", device};
  if (std::filesystem::exists(folder + "/pairs.csv")) {
    flags.insert(flags.end(), {"--predict", folder + "/pairs.csv"});
  }
  Cost fit = TimeFit({folder, flags, "cogd", cores});
  Cost on_one_thread = TimeFit({folder, flags, "cogd", 1});
  for (int repeat = 1; repeat < kFitRepeats; ++repeat) {
    fit = Faster(fit, TimeFit({folder, flags, "cogd", cores}));
    on_one_thread = Faster(on_one_thread, TimeFit({folder, flags, "cogd", 1}));
  }
  const double epoch = TimeDcdPaperEpoch(folder, device);
  const double published = std::stod(
      OutputOf({"python", COGD_SOURCE_DIR "/tests/benchmarks/published_recipe.py", folder}));

  TableWriter table(std::cout, Format::kTable, {"figure", "value"});
  table.Add({"cores", cores});
  table.Add({"published recipe on the CPU, seconds an epoch", published});
  table.Add({"dcd-paper, seconds an epoch", epoch});
  table.Add({"  times as fast as the published recipe", published / epoch});
  table.Add({"whole fit, seconds", fit.seconds});
  table.Add({"  fits in one published epoch", published / fit.seconds});
  table.Add({"  times as fast as on one thread", on_one_thread.seconds / fit.seconds});
  table.Add({"  peak megabytes", fit.peak_megabytes});
  Must(table.Finish());
}

void CompareSizes(int students) {
  TableWriter table(std::cout, Format::kTable,
                    {"students", "seconds", "peak_megabytes", "time_ratio", "memory_ratio"});
  Cost smallest;
  for (const int size : {students / 10, students}) {
    const TempFolder course;
    // A fifth is held back, which leaves 50 answers a student.
    OutputOf({"cogd", "simulate", "--out", course / "", "--students", std::to_string(size),
              "--exercises", "20000", "--concepts", "500", "--answers-per-student", "63"});
    const Cost cost = TimeFit({course / "", {"--no-proficiency"}});
    if (smallest.seconds == 0) smallest = cost;
    table.Add({size, cost.seconds, cost.peak_megabytes, cost.seconds / smallest.seconds,
               cost.peak_megabytes / smallest.peak_megabytes});
  }
  Must(table.Finish());
}

// The same answers throughout. Each coarser course merges every ten concepts of the finer one.
void CompareTrees() {
  constexpr int kMostConcepts = 4000;
  constexpr int kExercises = 8000;
  TableWriter table(std::cout, Format::kTable,
                    {"concepts", "cpu_seconds", "peak_megabytes", "cpu_ratio"});
  const TempFolder course;
  std::string responses = "student_id,exercise_id,score\n";
  std::mt19937 random(1);
  std::normal_distribution<> normal;
  for (int student = 0; student < 4000; ++student) {
    const double ability = normal(random);
    for (int sitting = 0; sitting < 5; ++sitting) {
      const int first = static_cast<int>(random() % (kExercises - 10));
      for (int exercise = first; exercise < first + 10; ++exercise) {
        const bool is_right = ability + 1.7 * normal(random) > exercise % 3 - 1;
        responses += std::format("{},{},{:d}\n", student, exercise, is_right);
      }
    }
  }
  course.Write("responses.csv", responses);
  Cost coarser;
  for (int count = kMostConcepts / 1000; count <= kMostConcepts; count *= 10) {
    std::string concepts = "concept_id\n";
    std::string labels = "exercise_id,concept_id\n";
    for (int leaf = 0; leaf < count; ++leaf) concepts += std::format("{}\n", leaf);
    for (int exercise = 0; exercise < kExercises; exercise += 2) {
      labels += std::format("{},{}\n", exercise, exercise * count / kExercises);
    }
    course.Write("concepts.csv", concepts);
    course.Write("labels.csv", labels);
    const Cost cost = TimeFit({course / "", {"--no-proficiency"}});
    table.Add({count, cost.cpu_seconds, cost.peak_megabytes,
               coarser.seconds == 0 ? 1 : cost.cpu_seconds / coarser.cpu_seconds});
    coarser = cost;
  }
  Must(table.Finish());
}

// R's start and its reading of the file are not counted, and all of cogd's work is.
void CompareWithMirt() {
  constexpr const char* kMirt = R"r(
      rows <- read.csv(commandArgs(TRUE))
      scores <- with(rows, tapply(score, list(student_id, exercise_id), mean))
      suppressMessages(library(mirt))
      cpu <- function() sum(system.time(mirt(scores, 1, "2PL", verbose = FALSE))[1:2])
      cat(min(replicate(3, cpu()))))r";
  TableWriter table(std::cout, Format::kTable,
                    {"label_share", "cogd_cpu_seconds", "mirt_cpu_seconds", "ratio"});
  for (const char* share : {"1", "0.25"}) {
    const TempFolder course;
    OutputOf({"cogd", "simulate", "--out", course / "", "--students", "3000", "--exercises", "28",
              "--concepts", "3", "--answers-per-student", "28", "--label-share", share});
    // Without the answers that were held back, the exam would have gaps.
    const std::string held_back = ReadFile(course / "truth/responses.csv");
    course.Write("responses.csv",
                 ReadFile(course / "responses.csv") + held_back.substr(held_back.find('\n') + 1));
    const double theirs = std::stod(OutputOf(
        {"OMP_NUM_THREADS=1", "Rscript", course.Write("fit.R", kMirt), course / "responses.csv"}));
    double ours = TimeFit({course / ""}).cpu_seconds;
    for (int repeat = 1; repeat < 3; ++repeat)
      ours = std::min(ours, TimeFit({course / ""}).cpu_seconds);
    table.Add({share, ours, theirs, ours / theirs});
  }
  Must(table.Finish());
}

// On real exams, with one concept. The errors of mirt's steps come from its covariance matrix,
// because coef() of release 1.46 takes the wrong entries for the first step.
void CompareCalibrationWithMirt() {
  constexpr const char* kMirt = R"r(
      setwd(commandArgs(TRUE))
      scores <- with(read.csv("responses.csv"), tapply(score, list(student_id, exercise_id), mean))
      scores[] <- apply(scores, 2, function(x) match(x, sort(unique(x))) - 1)
      suppressMessages(library(mirt))
      fit <- function() itemfit(model <<- mirt(scores, 1, "gpcm", SE = TRUE, verbose = FALSE))
      cpu <- min(replicate(3, sum(system.time(fit())[1:2])))
      write.csv(coef(model, IRTpars = TRUE, simplify = TRUE)$items, "bank.csv")
      system("cogd fit --responses responses.csv --exercises bank.csv --out anchored >/dev/null 2>&1")
      theirs <- fscores(model, full.scores.SE = TRUE)
      gap <- function(file) max(abs(read.csv(file, row.names = 1)[rownames(scores), 1:2] - theirs))
      ours <- read.csv("parameters.csv", row.names = 1)
      values <- subset(mod2values(model), est)
      ratios <- unlist(lapply(colnames(scores), function(id) {
        own <- which(values$item == id)
        convert <- function(x) c(x[1], -diff(c(0, x[-1])) / x[1])
        x <- values$value[own]
        slopes <- sapply(seq_along(x), function(k) 1e6 * (convert(x + 1e-6 * (seq_along(x) == k)) - convert(x)))
        errors <- na.omit(unlist(ours[id, grep("_error", names(ours))]))
        if (length(errors) == length(x)) errors / sqrt(diag(slopes %*% vcov(model)[own, own] %*% t(slopes)))
      }))
      cat(gap("anchored/scores.csv"), gap("scores.csv"), range(ratios), cpu))r";
  TableWriter table(std::cout, Format::kTable,
                    {"exam", "gap_with_its_bank", "gap_with_ours", "least_error_ratio",
                     "most_error_ratio", "cogd_cpu_seconds", "mirt_cpu_seconds", "ratio"});
  for (const char* exam : {"matura", "math1-points"}) {
    const TempFolder course;
    WriteWithOneConcept(exam, course);
    OutputOf({"cogd", "fit", "--responses", course / "responses.csv", "--labels",
              course / "labels.csv", "--concepts", course / "concepts.csv", "--out", course / ""});
    std::istringstream printed(
        OutputOf({"OMP_NUM_THREADS=1", "Rscript", course.Write("fit.R", kMirt), course / ""}));
    std::array<double, 5> figures{};
    for (double& figure : figures) printed >> figure;
    double ours = TimeFit({course / ""}).cpu_seconds;
    for (int repeat = 1; repeat < 3; ++repeat)
      ours = std::min(ours, TimeFit({course / ""}).cpu_seconds);
    table.Add({exam, figures[0], figures[1], figures[2], figures[3], ours, figures[4],
               ours / figures[4]});
  }
  Must(table.Finish());
}

}  // namespace
}  // namespace cogd

int main(int argc, char** argv) try {
  const cogd::Words words(argv + 1, argv + argc);
  const std::string mode = words.empty() ? "--" : words[0];
  if (mode == "--scale" && words.size() <= 2) {
    cogd::CompareSizes(words.size() == 2 ? std::stoi(words[1]) : 1'000'000);
  } else if (mode == "--fit" && words.size() == 3) {
    cogd::CompareFits(words[1], words[2]);
  } else if (mode == "--retrain" && words.size() == 3) {
    cogd::CompareRetraining(words[1], words[2]);
  } else if (mode == "--concepts") {
    cogd::CompareTrees();
  } else if (mode == "--exam") {
    cogd::CompareWithMirt();
    cogd::CompareCalibrationWithMirt();
  } else if (!mode.starts_with("--") && words.size() <= 2) {
    cogd::CompareWithPublishedRecipe(mode, words.size() == 2 ? words[1] : "auto");
  } else {
    throw std::invalid_argument("run ./dev help to see the benchmarks and their arguments");
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
