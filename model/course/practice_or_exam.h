#pragma once

#include "model/course/data_set.h"

// What the order of a course's responses may be taken to mean.
namespace cogd {

// Whether the responses are a record of practice: students repeat exercises, or come back for
// another sitting. Otherwise their order may be only that of a paper or of a sheet of marks.
bool IsPractice(const DataSet& data);

// If the data are of an exam with fixed papers, puts each student's scores in the natural order of
// the exercises' ids, where "q2" precedes "q10". So too the responses, as far as their times allow.
// Nothing that is computed from the data then depends on the order in which the rows came.
void SortIfFixedExam(DataSet& data);

}  // namespace cogd
