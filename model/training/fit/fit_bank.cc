#include "model/training/fit/fit_bank.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/course/practice_or_exam.h"
#include "model/training/fit/bank_evidence.h"
#include "model/training/fit/forms.h"

namespace cogd {
namespace {

// The priors keep thin data finite, and are too weak to matter from some hundred answers on. That
// of a slope is for one step, around the mean of all. More steps each have a smaller slope.
constexpr double kSlopeVariance = 0.5 * 0.5;
constexpr double kInterceptVariance = 2 * 2;
constexpr double kMinSlope = 0.02;  // A right answer must never count against a student.
constexpr double kMaxSlope = 6;
constexpr double kBankPriorExercises = 3;  // For a mean slope of 1 and a mean intercept of 0.
constexpr double kBankPriorStudents = 5;   // For a standard normal population.

// The fit ends when an iteration moves the mean parameter by less than about 3% of its standard
// error, and no population by more than the second number.
constexpr double kMaxSquaredStep = 1e-3;
constexpr double kMaxPopulationStep = 1e-3;
constexpr int kMaxBankIterations = 100;

const IrtParameters* AnchorOf(const DataSet& data, int exercise) {
  const auto found = data.catalogue.exercises.find(data.exercises.ids()[exercise]);
  const bool is_anchor = found != data.catalogue.exercises.end() && found->second.parameters;
  return is_anchor ? &found->second.parameters : nullptr;
}

SparseRows MeanScores(const DataSet& data) {
  SparseRows scores;
  scores.entries.reserve(data.scores.entries.size());
  std::vector<Entry> row;
  for (const std::vector<NumberedResponse>& responses : data.responses) {
    row.clear();
    for (const auto& each : responses)
      row.push_back({each.exercise, static_cast<float>(each.Fraction())});
    PoolByColumn(row);
    scores.AddRow(row);
  }
  return scores;
}

// The discrimination, and then each step's intercept.
Eigen::VectorXd SlopeAndIntercepts(const IrtParameters& parameters) {
  Eigen::VectorXd values(parameters.step_count() + 1);
  values << 1, -Eigen::VectorXd::Map(parameters.steps.data(), parameters.step_count());
  return parameters.discrimination * values;
}

// It works on the scale on which all students together are standard normal, and `cohort_` says
// where that lies on the anchors' scale. Returning to that scale after each iteration is parameter
// expansion, without which EM would creep.
class BankFit {
 public:
  BankFit(const DataSet& data, const Model& shapes, const Model* start)
      : has_anchors_(HasAnsweredAnchor(data)),
        by_student_(MeanScores(data)),
        by_exercise_(by_student_.Transposed(data.exercises.size())),
        forms_(IsPractice(data) ? std::vector<int>(by_student_.row_count())
                                : FormsOf(by_student_, data.exercises.size())),
        populations_(std::ranges::max(forms_) + 1),
        posteriors_(by_student_.row_count()) {
    if (start != nullptr && has_anchors_) cohort_ = start->bank.cohort;
    for (int exercise = 0; exercise < data.exercises.size(); ++exercise) {
      const IrtParameters* anchor = anchors_.emplace_back(AnchorOf(data, exercise));
      IrtParameters own = anchor != nullptr ? cohort_.Inverse().Outer(*anchor)
                                            : FirstGuess(shapes.exercises[exercise].curve);
      if (start != nullptr && anchor == nullptr) {
        const BankEntry& earlier = start->FindExercise(data.exercises.ids()[exercise]).bank_entry;
        if (earlier.parameters.step_count() == own.step_count()) {
          const double guessing = own.guessing;
          own = start->bank.cohort.Inverse().Outer(earlier.parameters);
          own.guessing = guessing;
        }
      }
      first_steps_.push_back(first_steps_.back() + own.step_count() + 1);
      parameters_.push_back(std::move(own));
    }
    log_chances_.resize(first_steps_.back());
  }

  FittedBank Run() && {
    bool has_settled = false;
    for (int iteration = 0; iteration < kMaxBankIterations && !has_settled; ++iteration) {
      InferAbilities();
      has_settled = StepExercises() < kMaxSquaredStep;
      has_settled &= StepPopulations() < kMaxPopulationStep;
    }
    InferAbilities();
    return Describe();
  }

 private:
  static IrtParameters FirstGuess(const ResponseCurve& shape) {
    const int steps = shape.family ? shape.family.CountSteps() : 1;
    return {1 / std::sqrt(steps), steps == 1 ? shape.guess : 0,
            std::vector<double>(steps, shape.difficulty)};
  }

  int exercise_count() const { return by_exercise_.row_count(); }
  bool is_large() const { return by_student_.entries.size() > 200'000; }

  BankEvidence EvidenceOn(int exercise) const {
    return {parameters_[exercise], abilities_, by_exercise_.Row(exercise), posteriors_};
  }

  void InferAbilities() {
    constexpr float kNegligibleLogWeight = -15;
#pragma omp parallel if (is_large())
    {
#pragma omp for schedule(static)
      for (int exercise = 0; exercise < exercise_count(); ++exercise) {
        const StepChances<kGridSize> chances(parameters_[exercise], abilities_);
        for (int step = 0; step <= chances.steps(); ++step) {
          log_chances_[first_steps_[exercise] + step] = chances.by_step().col(step).log();
        }
      }
#pragma omp for schedule(dynamic, 64)
      for (int student = 0; student < by_student_.row_count(); ++student) {
        const auto [mean, deviation] = populations_[forms_[student]];
        Grid logs =
            ((abilities_ - static_cast<float>(mean)) / static_cast<float>(deviation)).square() / -2;
        for (const auto& [exercise, score] : by_student_.Row(student)) {
          const int first = first_steps_[exercise];
          ForEachStepOf(score, first_steps_[exercise + 1] - first - 1, [&](int step, float weight) {
            logs += weight * log_chances_[first + step];
          });
        }
        const Grid weights = (logs - logs.maxCoeff()).max(kNegligibleLogWeight).exp();
        posteriors_[student] = weights / weights.sum();
      }
    }
  }

  void FitPriorMeans() {
    prior_means_ = {kBankPriorExercises, 0};
    for (const IrtParameters& each : parameters_) {
      const double mean_step =
          std::reduce(each.steps.begin(), each.steps.end()) / each.step_count();
      prior_means_ +=
          each.discrimination * Eigen::Vector2d(std::sqrt(each.step_count()), -mean_step);
    }
    prior_means_ /= kBankPriorExercises + exercise_count();
  }

  void AddPrior(const IrtParameters& parameters, Quadratic<Eigen::Dynamic>& evidence) const {
    const int steps = parameters.step_count();
    Eigen::VectorXd means = Eigen::VectorXd::Constant(steps + 1, prior_means_(1));
    Eigen::VectorXd precisions = Eigen::VectorXd::Constant(steps + 1, 1 / kInterceptVariance);
    means(0) = prior_means_(0) / std::sqrt(steps);
    precisions(0) = steps / kSlopeVariance;
    evidence.AddPrior(means - SlopeAndIntercepts(parameters), precisions);
  }

  // What the anchors' evidence says about the cohort's origin and unit.
  Quadratic<2> OnCohort(const std::vector<Quadratic<Eigen::Dynamic>>& of_anchors) const {
    Quadratic<2> sum;
    for (int exercise = 0; exercise < std::ssize(of_anchors); ++exercise) {
      if (anchors_[exercise] == nullptr) continue;
      const Quadratic<Eigen::Dynamic>& own = of_anchors[exercise];
      Eigen::MatrixX2d links = Eigen::MatrixX2d::Zero(own.slope.size(), 2);
      links.col(0).tail(own.slope.size() - 1).setConstant(anchors_[exercise]->discrimination);
      links(0, 1) = anchors_[exercise]->discrimination;
      sum.slope += links.transpose().lazyProduct(own.slope);
      sum.information += links.transpose().lazyProduct(own.information).eval().lazyProduct(links);
    }
    sum.AddPrior(Eigen::Vector2d(-cohort_.origin, 1 - cohort_.unit), Eigen::Vector2d(1, 4));
    return sum;
  }

  // Returns the mean square of the steps, in standard errors.
  double StepExercises() {
    constexpr double kMinUnit = 0.1;
    FitPriorMeans();
    std::vector<Quadratic<Eigen::Dynamic>> of_anchors(has_anchors_ ? exercise_count() : 0,
                                                      Quadratic<Eigen::Dynamic>(0));
    Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(exercise_count());
#pragma omp parallel for schedule(dynamic, 4) if (is_large())
    for (int exercise = 0; exercise < exercise_count(); ++exercise) {
      Quadratic<Eigen::Dynamic> evidence = EvidenceOn(exercise).WithKnownAbilities();
      if (anchors_[exercise] != nullptr) {
        of_anchors[exercise] = std::move(evidence);
        continue;
      }
      IrtParameters& own = parameters_[exercise];
      AddPrior(own, evidence);
      const Eigen::VectorXd before = SlopeAndIntercepts(own);
      Eigen::VectorXd after = before + evidence.NewtonStep(1);
      own.discrimination = after(0) = std::clamp(after(0), kMinSlope, kMaxSlope);
      Eigen::VectorXd::Map(own.steps.data(), own.step_count()) =
          -after.tail(own.step_count()) / after(0);
      after -= before;
      squares(exercise) = after.dot(evidence.information.lazyProduct(after));
    }
    if (!has_anchors_) return squares.mean();
    const Quadratic<2> evidence = OnCohort(of_anchors);
    const Eigen::Vector2d step = evidence.NewtonStep(0.5);
    cohort_ = {cohort_.origin + step(0), std::max(cohort_.unit + step(1), kMinUnit)};
    return std::max(squares.mean(), step.dot(evidence.slope));
  }

  // The number of students, and the sums of their abilities and of the squares of those.
  using AbilitySums = Eigen::Array3d;

  static LinearScale MeanAndDeviation(const AbilitySums& sums) {
    const double mean = sums(1) / sums(0);
    return {mean, std::sqrt(sums(2) / sums(0) - mean * mean)};
  }

  AbilitySums SumsOf(const Grid& posterior) const {
    return {1, (posterior * abilities_).sum(), (posterior * abilities_.square()).sum()};
  }

  // Returns the longest step of a form's mean or deviation.
  double StepPopulations() {
    AbilitySums all = kBankPriorStudents * AbilitySums(1, 0, 1);
    std::vector<AbilitySums> by_form(populations_.size(), all);
    for (int student = 0; student < by_student_.row_count(); ++student) {
      const AbilitySums own = SumsOf(posteriors_[student]);
      by_form[forms_[student]] += own;
      all += own;
    }
    const LinearScale whole = MeanAndDeviation(all);
    double longest = 0;
    for (size_t form = 0; form < by_form.size(); ++form) {
      const LinearScale now = whole.Inverse().Outer(MeanAndDeviation(by_form[form]));
      const LinearScale before = std::exchange(populations_[form], now);
      longest = std::max(
          {longest, std::abs(now.origin - before.origin), std::abs(now.unit - before.unit)});
    }
    if (has_anchors_) cohort_ = cohort_.Outer(whole);
    for (int exercise = 0; exercise < exercise_count(); ++exercise) {
      IrtParameters& own = parameters_[exercise];
      own = anchors_[exercise] != nullptr ? cohort_.Inverse().Outer(*anchors_[exercise])
                                          : whole.Inverse().Outer(std::move(own));
    }
    return longest;
  }

  double Reliability() const {
    AbilitySums of_means = AbilitySums::Zero();
    double doubt = 0;
    for (const Grid& posterior : posteriors_) {
      const auto [mean, deviation] = MeanAndDeviation(SumsOf(posterior));
      of_means += AbilitySums(1, mean, mean * mean);
      if (deviation > 0) doubt += deviation * deviation;
    }
    const double spread = std::max(of_means(2) - of_means(1) * of_means(1) / of_means(0), 0.0);
    return spread / (spread + doubt);
  }

  // `of_scale` has the variances of the origin and of the unit, which all exercises share.
  IrtParameters ErrorsOf(const IrtParameters& own, Quadratic<Eigen::Dynamic> evidence,
                         const Eigen::Array2d& of_scale) const {
    AddPrior(own, evidence);
    const Eigen::MatrixXd covariance = evidence.information.llt().solve(
        Eigen::MatrixXd::Identity(own.step_count() + 1, own.step_count() + 1));
    const double a = own.discrimination;
    IrtParameters errors{std::sqrt(covariance(0, 0) + a * a * of_scale(1))};
    for (int step = 1; const double b : own.steps) {
      const double alone =
          covariance(step, step) + 2 * b * covariance(0, step) + b * b * covariance(0, 0);
      errors.steps.push_back(std::sqrt(alone / (a * a) + of_scale(0) + b * b * of_scale(1)));
      ++step;
    }
    return errors;
  }

  FittedBank Describe() const {
    FittedBank bank{std::vector<BankEntry>(exercise_count()),
                    {by_student_.row_count(), cohort_, Reliability()}};
    std::vector<Quadratic<Eigen::Dynamic>> marginal(exercise_count(), Quadratic<Eigen::Dynamic>(0));
#pragma omp parallel for schedule(dynamic, 4) if (is_large())
    for (int exercise = 0; exercise < exercise_count(); ++exercise) {
      const BankEvidence evidence = EvidenceOn(exercise);
      evidence.MeasureFit(bank.entries[exercise]);
      marginal[exercise].information = evidence.MarginalInformation();
      marginal[exercise].slope.setZero(marginal[exercise].information.rows());
    }
    // Without anchors, the scale is only as sure as the students' mean and spread.
    const double reliability = bank.summary.reliability;
    Eigen::Array2d of_scale = 1 / (kBankPriorStudents + by_student_.row_count() * reliability *
                                                            Eigen::Array2d(1, 2 * reliability));
    if (has_anchors_) {
      of_scale = 1 / OnCohort(marginal).information.diagonal().array() / std::pow(cohort_.unit, 2);
      bank.summary.theta = {cohort_.origin, 1};
    }
    for (int exercise = 0; exercise < exercise_count(); ++exercise) {
      BankEntry& entry = bank.entries[exercise];
      const IrtParameters& own = parameters_[exercise];
      entry.student_count = std::ssize(by_exercise_.Row(exercise));
      entry.parameters = anchors_[exercise] != nullptr ? *anchors_[exercise] : cohort_.Outer(own);
      if (anchors_[exercise] != nullptr) continue;
      entry.errors = LinearScale{0, cohort_.unit}.Outer(
          ErrorsOf(own, std::move(marginal[exercise]), of_scale));
    }
    return bank;
  }

  const Grid abilities_ = Grid::LinSpaced(-5.5, 5.5);
  bool has_anchors_;
  SparseRows by_student_;
  SparseRows by_exercise_;
  std::vector<int> forms_;                // By student.
  std::vector<LinearScale> populations_;  // By form: the mean and the standard deviation.
  std::vector<Grid> posteriors_;          // By student.
  LinearScale cohort_;
  std::vector<const IrtParameters*> anchors_;  // By exercise, with null for the others.
  std::vector<IrtParameters> parameters_;
  std::vector<int> first_steps_ = {0};  // By exercise, its place in `log_chances_`.
  std::vector<Grid> log_chances_;
  Eigen::Vector2d prior_means_;  // Of the slopes and of the intercepts.
};

}  // namespace

bool HasAnsweredAnchor(const DataSet& data) {
  return std::ranges::any_of(data.catalogue.exercises, [&](const auto& each) {
    return each.second.parameters && data.exercises.Find(each.first);
  });
}

FittedBank FitBank(const DataSet& data, const Model& shapes, const Model* start) {
  return BankFit(data, shapes, start).Run();
}

}  // namespace cogd
