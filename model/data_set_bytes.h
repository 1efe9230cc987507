#pragma once

#include <string>
#include <string_view>

#include "model/data_set.h"

namespace cogd {

// How a data set reaches cogd-train. It is never stored, and it leaves out the students' ids.
std::string EncodeDataSet(const DataSet& data);

// Throws std::runtime_error, with the cause.
DataSet DecodeDataSet(std::string_view bytes);

}  // namespace cogd
