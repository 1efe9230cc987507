#pragma once

#include "model/course/catalogue.h"
#include "model/parameters/model.h"

// An *anchor* is an exercise whose record gives its parameters.
namespace cogd {

// Gives each anchor the curve of its parameters, and frees all other curves. `theta` says where the
// model's θ lies on the anchors' scale.
void AnchorCurves(const Catalogue& catalogue, LinearScale theta, Model& model);

// Makes the catalogue's anchors part of a model that may have been trained with others, or with
// none. The rest of its bank moves to their scale.
void ApplyAnchors(const Catalogue& catalogue, Model& model);

// The exercise's curve as users see it: on the anchors' scale, if there are any.
ResponseCurve ReportedCurve(const Model& model, const Exercise& exercise);

}  // namespace cogd
