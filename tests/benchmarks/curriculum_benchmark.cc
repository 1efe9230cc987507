// Counts the exercises that simulated students need to master a curriculum, by each way to choose.

#include <cstdio>
#include <string_view>
#include <utility>

#include "model/parameters/relabel.h"
#include "model/training/pipeline.h"
#include "tests/model/curriculum.h"

int main() {
  using namespace cogd;
  constexpr int kPastPupils = 500;
  constexpr int kPupils = 200;
  for (const auto& [name, learning] :
       {std::pair("sudden", Learning::kSudden), std::pair("gradual", Learning::kGradual)}) {
    const Curriculum curriculum(learning, 1);
    const Model model =
        Relabel(Train(PastPupils(curriculum, kPastPupils), {}, [](std::string_view, double) {}),
                curriculum.tree, curriculum.labels, curriculum.catalogue);
    for (const auto& [way, teacher] :
         {std::pair("learn", ByLearning(model)), std::pair("three in a row", ThreeRightInARow()),
          std::pair("practise", ByPractice(model)), std::pair("random", InRandomOrder())}) {
      const Schooling result = Teach(curriculum, teacher, kPupils);
      std::printf("%-8s %-15s %6.1f exercises, %4.1f%% falsely mastered, %4.1f%% never finished\n",
                  name, way, result.exercises, 100 * result.false_share, 100 * result.capped_share);
    }
  }
}
