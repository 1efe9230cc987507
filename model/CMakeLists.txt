find_package(Eigen3 CONFIG REQUIRED)
find_package(OpenMP REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# What the server and the command line need. It stays free of LibTorch.
add_library(cogd_model
  byte_stream.cc
  concept_tree.cc
  data_set.cc
  diagnosis.cc
  evaluation/figures.cc
  evaluation/folds.cc
  evaluation/replay.cc
  findings.cc
  gate/gate.cc
  gate/plain_irt.cc
  gate/trial.cc
  inverse.cc
  labelling/review.cc
  labelling/suggestions.cc
  model.cc
  model_bytes.cc
  posterior.cc
  predictor.cc
  recipe.cc
  relabel.cc
  relevance.cc
  selection/blueprint.cc
  selection/candidates.cc
  selection/outlook.cc
  selection/practice.cc
  selection/selection.cc
  simulation.cc
  trainer_bytes.cc)
target_include_directories(cogd_model PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(cogd_model SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(cogd_model PUBLIC Eigen3::Eigen PRIVATE OpenMP::OpenMP_CXX)
target_precompile_headers(cogd_model PRIVATE <Eigen/Core>)
# Our loops are the parallel ones; Eigen's own threads would make sums depend on their number.
target_compile_definitions(cogd_model PUBLIC EIGEN_DONT_PARALLELIZE)

# All that includes LibTorch.
add_library(cogd_networks
  baselines/dina.cc
  baselines/filling.cc
  baselines/irt.cc
  baselines/kancd.cc
  baselines/kscd.cc
  baselines/mirt.cc
  baselines/monotone_network.cc
  baselines/ncdm.cc
  baselines/parameters.cc
  baselines/pmf.cc
  baselines/train_baseline.cc
  dcd/batches.cc
  dcd/encoders.cc
  dcd/losses.cc
  dcd/train_dcd.cc
  tensor/adam.cc
  tensor/device.cc
  tensor/sparse_matrix.cc)
target_link_libraries(cogd_networks PUBLIC cogd_model PRIVATE torch)
target_precompile_headers(cogd_networks PRIVATE <torch/types.h> <torch/autograd.h>)
set_target_properties(cogd_networks PROPERTIES UNITY_BUILD_BATCH_SIZE 9)

add_library(cogd_training
  training/answer_evidence.cc
  training/calibration.cc
  training/comparison.cc
  training/exercise_graphs.cc
  training/graph_prior.cc
  training/label_folds.cc
  training/label_inference.cc
  training/neighbours.cc
  training/pipeline.cc
  training/styles.cc
  training/tree_covariance.cc)
target_link_libraries(cogd_training PUBLIC cogd_model cogd_networks PRIVATE OpenMP::OpenMP_CXX)
# Their files have constants of one name, and few headers to share.
set_target_properties(cogd_model cogd_training PROPERTIES UNITY_BUILD OFF)

add_executable(cogd-train train_main.cc)
target_link_libraries(cogd-train PRIVATE cogd_training)
