// Counts the exercises that simulated students need to master a curriculum, by each way to choose.

#include <cstdlib>
#include <exception>
#include <format>
#include <iostream>
#include <tuple>

#include "tests/model/curriculum.h"

namespace cogd {
namespace {

void CompareTeachers(Learning learning, double guess) {
  constexpr int kPastPupils = 500;
  const Curriculum curriculum(learning, guess, 1);
  const Model model = ModelOf(PastPupils(curriculum, kPastPupils));
  std::cout << std::format("{} learning, guessing {}:\n",
                           learning == Learning::kSudden ? "Sudden" : "Gradual", guess);
  // Practice takes so many exercises that fewer pupils must do.
  for (const auto& [name, teacher, pupils] : {std::tuple("learn", ByLearning(model), 200),
                                              std::tuple("three in a row", ThreeRightInARow(), 200),
                                              std::tuple("random", InRandomOrder(), 200),
                                              std::tuple("practise", ByPractice(model), 10)}) {
    const Schooling result = Teach(curriculum, teacher, pupils);
    std::cout
        << std::format(
               "  {:15} mean {:4.0f}, median {:4}, {:4.1f}% false mastery, {:3.0f}% unfinished\n",
               name, result.exercises, result.median, 100 * result.false_share,
               100 * result.capped_share)
        << std::flush;
  }
}

}  // namespace
}  // namespace cogd

int main() try {
  for (const cogd::Learning learning : {cogd::Learning::kSudden, cogd::Learning::kGradual}) {
    for (const double guess : {0.04, 0.2}) cogd::CompareTeachers(learning, guess);
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
