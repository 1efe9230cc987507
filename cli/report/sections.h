#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/report/class_summary.h"

// The parts that more than one report has. Proficiencies are by node.
namespace cogd {

// Of the leaves that have answers, weakest first.
std::vector<int> WeakestLeaves(const ConceptTree& tree, std::span<const Proficiency> proficiencies,
                               size_t count);
// Each chapter is followed by what is in it.
std::vector<int> InOutlineOrder(const ConceptTree& tree);

// Starts a row of a table of concepts with the concept's name.
std::string ConceptRow(const ConceptTree& tree, int node, bool is_indented);
// Five cells: the proficiency, a bar, the interval, the mastery and the answers.
std::string ProficiencyCells(const Proficiency& proficiency);

std::string HeatMap(const ConceptTree& tree, const ClassSummary& students);

}  // namespace cogd
