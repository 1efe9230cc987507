#include "model/evaluation/simulated_learners.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "model/items/gaussian.h"

namespace cogd {
namespace {

constexpr int64_t kSecond = 1'000'000;
constexpr int64_t kDay = 86'400 * kSecond;
// 2015-08-31, 08:00 UTC. A server refuses answers from the future, so long histories need room.
constexpr int64_t kTermStart = 1'441'008'000 * kSecond;

// Knowledge, in logits.
constexpr double kBeginnersHandicap = 1;
constexpr double kInsightGain = 2;
constexpr double kMaxFluency = 1;
constexpr double kFluencyRate = 0.08;  // The share of the missing fluency that an answer adds.
constexpr double kLogitsPerProbit = 1.7;
constexpr double kTypicalInsightChance = 0.08;  // After each answer.

// Forgetting.
constexpr double kTypicalHalfLifeDays = 14;
constexpr double kRelearningRate = 0.3;  // The share of what was forgotten that an answer restores.
constexpr double kSpacingGain = 1.6;     // The half-life's factor for practice on another day.
constexpr double kRecallChance = 0.6;    // Of remembering a solution that has just been shown.
constexpr double kRecallHalfLifeDays = 1;

// One exercise in three is multiple choice, with four options.
constexpr int kExercisesPerMultipleChoice = 3;
constexpr double kGuessChance = 0.25;

// Habits.
constexpr int kMinSittingLength = 6;
constexpr int kMaxSittingLength = 14;
constexpr double kReviewShare = 0.3;  // Of sittings, those on an earlier topic.
constexpr double kMixedShare = 0.1;   // Of a sitting's exercises, those from an earlier topic.
constexpr double kRetryChance = 0.5;  // After a wrong answer.
constexpr double kMeanDaysBetweenSittings = 3;
constexpr double kBreakChance = 0.05;
constexpr int kBreakDays = 21;

bool Happens(double chance, Random& random) { return std::bernoulli_distribution(chance)(random); }

double ShareKept(int64_t elapsed, double half_life_days) {
  return std::exp2(-static_cast<double>(elapsed) / kDay / half_life_days);
}

// What one student knows. Times must not go backwards.
class LatentState {
 public:
  LatentState(const SimulatedBank& bank, Random& random)
      : bank_(&bank),
        insight_chance_(std::min(0.5, kTypicalInsightChance * std::exp(0.5 * Normal(random)))),
        slip_chance_(std::uniform_real_distribution<>(0.03, 0.12)(random)) {
    const double half_life_days = kTypicalHalfLifeDays * std::exp(0.5 * Normal(random));
    for (const double ability : DrawAbilities(static_cast<int>(bank.by_leaf.size()), random)) {
      skills_.push_back({ability - kBeginnersHandicap, half_life_days});
    }
  }

  // By leaf, the expected score on a new exercise, whose difficulty is drawn as the bank's were.
  std::vector<double> Proficiency(int64_t now) const {
    const double widening = std::hypot(1, SimulatedBank::kDifficultySpread / kLogitsPerProbit);
    std::vector<double> scores = Abilities(now);
    for (size_t leaf = 0; leaf < scores.size(); ++leaf) {
      scores[leaf] = ChanceOfRight((scores[leaf] - bank_->typical_difficulty[leaf]) / widening, 0,
                                   kGuessChance / kExercisesPerMultipleChoice);
    }
    return scores;
  }

  // Returns whether the answer is right. The student then sees the solution, and learns from it.
  bool Answer(int exercise, int64_t now, Random& random) {
    const SimulatedBank::Item& item = bank_->items[exercise];
    const auto seen = last_seen_.find(exercise);
    const double recall = seen == last_seen_.end()
                              ? 0
                              : kRecallChance * ShareKept(now - seen->second, kRecallHalfLifeDays);
    const double lead = item.discrimination * MeanAt(Abilities(now), item.leaves) - item.difficulty;
    const double guess = exercise % kExercisesPerMultipleChoice == 0 ? kGuessChance : 0;
    const bool is_right = Happens(ChanceOfRight(lead, recall, guess), random);
    last_seen_[exercise] = now;
    for (const int leaf : item.leaves) Practise(skills_[leaf], now, random);
    return is_right;
  }

 private:
  struct Skill {
    double start;
    double half_life_days;
    bool has_insight = false;
    double fluency = 0;
    double retained = 1;  // The share of insight and fluency that was left at `practised_at`.
    int64_t practised_at = kTermStart;

    double RetainedAt(int64_t now) const {
      return retained * ShareKept(now - practised_at, half_life_days);
    }
  };

  std::vector<double> Abilities(int64_t now) const {
    std::vector<double> abilities;
    abilities.reserve(skills_.size());
    for (const Skill& skill : skills_) {
      const double learned = (skill.has_insight ? kInsightGain : 0) + skill.fluency;
      abilities.push_back(skill.start + skill.RetainedAt(now) * learned);
    }
    return abilities;
  }

  double ChanceOfRight(double lead, double recall, double guess) const {
    const double knows = std::lerp(NormalCdf(lead / kLogitsPerProbit), 1.0, recall);
    return std::lerp(guess, 1 - slip_chance_, knows);
  }

  void Practise(Skill& skill, int64_t now, Random& random) const {
    if (skill.fluency > 0) {
      skill.retained = std::lerp(skill.RetainedAt(now), 1.0, kRelearningRate);
      if (now - skill.practised_at > kDay / 2) skill.half_life_days *= kSpacingGain;
    }
    skill.practised_at = now;
    skill.fluency = std::lerp(skill.fluency, kMaxFluency, kFluencyRate);
    skill.has_insight |= Happens(insight_chance_, random);
  }

  const SimulatedBank* bank_;
  double insight_chance_;
  double slip_chance_;
  std::vector<Skill> skills_;                   // By leaf.
  std::unordered_map<int, int64_t> last_seen_;  // By exercise.
};

// One student's way through the course, which takes the concepts in order.
class Learner {
 public:
  Learner(int student, const SimulatedBank& bank, Random& random)
      : student_(student), bank_(&bank), random_(&random), mind_(bank, random) {}

  PathPoint Truth() const { return {student_, now_, mind_.Proficiency(now_)}; }

  void WaitForNextSitting() {
    const int days = 1 + std::geometric_distribution<>(1 / kMeanDaysBetweenSittings)(*random_);
    day_ += days + (Happens(kBreakChance, *random_) ? kBreakDays : 0);
    now_ = kTermStart + day_ * kDay + Below(10 * 3600, *random_) * kSecond;
  }

  // `newest` is the last leaf that the student has reached.
  void Sit(int newest, int max_answers, std::vector<SimulatedResponse>& responses) {
    Random& random = *random_;
    const int topic = Happens(kReviewShare, random) ? Below(newest + 1, random) : newest;
    const int length = kMinSittingLength + Below(kMaxSittingLength - kMinSittingLength + 1, random);
    int exercise = 0;
    bool retries = false;
    for (int turn = 0; turn < std::min(length, max_answers); ++turn) {
      if (!retries) {
        const std::vector<int>& pool =
            bank_->by_leaf[Happens(kMixedShare, random) ? Below(newest + 1, random) : topic];
        exercise = pool[Below(static_cast<int>(pool.size()), random)];
      }
      now_ += (15 + Below(90, random)) * kSecond;
      const bool is_right = mind_.Answer(exercise, now_, random);
      responses.push_back({student_, exercise, is_right, ResponseTime::Given(now_)});
      retries = !is_right && Happens(kRetryChance, random);
    }
  }

 private:
  int student_;
  const SimulatedBank* bank_;
  Random* random_;
  LatentState mind_;
  int64_t day_ = 0;
  int64_t now_ = kTermStart;
};

}  // namespace

void AddLearners(const SimulationOptions& options, const SimulatedBank& bank, Random& random,
                 SimulatedCourse& course) {
  const int spread = options.answers_per_student / 2;
  for (int student = 0; student < options.students; ++student) {
    Learner learner(student, bank, random);
    const bool keeps_truth = student < course.true_proficiency.rows();
    const int64_t wanted =
        int64_t{options.answers_per_student} - spread + Below(2 * spread + 1, random);
    const int64_t first = std::ssize(course.responses);
    for (int64_t done = 0; done < wanted; done = std::ssize(course.responses) - first) {
      learner.WaitForNextSitting();
      if (keeps_truth) course.true_path.push_back(learner.Truth());
      learner.Sit(static_cast<int>(done * options.concepts / wanted),
                  static_cast<int>(wanted - done), course.responses);
      if (keeps_truth) course.true_path.push_back(learner.Truth());
    }
    if (keeps_truth) {
      course.true_proficiency.row(student) =
          Eigen::RowVectorXd::Map(course.true_path.back().proficiency.data(), options.concepts);
    }
    learner.WaitForNextSitting();
    learner.Sit(options.concepts - 1, kMaxSittingLength, course.next_sittings);
  }
}

}  // namespace cogd
