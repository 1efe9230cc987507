#pragma once

#include <span>
#include <vector>

#include "model/course/sparse_rows.h"
#include "model/items/quadratic.h"
#include "model/items/step_chances.h"
#include "model/parameters/bank_entry.h"

namespace cogd {

// What one exercise's answers say about its parameters, given each student's posterior on a grid.
// Derivatives are by the discrimination a, and then by the intercept -a b of each step.
class BankEvidence {
 public:
  // `answers` name students, and `posteriors` are by student. Both must outlive this.
  BankEvidence(const IrtParameters& parameters, const Grid& abilities,
               std::span<const Entry> answers, std::span<const Grid> posteriors);

  // As if the abilities were known, which is what the M-step maximises.
  Quadratic<Eigen::Dynamic> WithKnownAbilities() const;
  // With the abilities integrated out, from the spread of the students' slopes.
  Eigen::MatrixXd MarginalInformation() const;
  void MeasureFit(BankEntry& entry) const;

 private:
  using Table = StepChances<kGridSize>::Table;

  // Of the log-chance of a step: [abilities, parameters].
  Table Gradients(int step) const;

  const Grid* abilities_;
  std::span<const Entry> answers_;
  std::span<const Grid> posteriors_;
  StepChances<kGridSize> chances_;
  Table counts_;  // The expected number of answers: [abilities, steps].
};

}  // namespace cogd
