find_package(Eigen3 CONFIG REQUIRED)
find_package(OpenMP REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# What serving needs. It stays free of LibTorch.
add_library(cogd_model
  byte_stream.cc
  concept_tree.cc
  data_set.cc
  data_set_bytes.cc
  diagnosis.cc
  model.cc
  model_bytes.cc
  posterior.cc
  relabel.cc
  relevance.cc
  simulation.cc)
target_include_directories(cogd_model PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(cogd_model SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(cogd_model PUBLIC Eigen3::Eigen)
# Our loops are the parallel ones; Eigen's own threads would make sums depend on their number.
target_compile_definitions(cogd_model PUBLIC EIGEN_DONT_PARALLELIZE)

add_library(cogd_dcd
  dcd/batches.cc
  dcd/encoders.cc
  dcd/losses.cc
  dcd/sparse_product.cc
  dcd/train_dcd.cc)
target_link_libraries(cogd_dcd PUBLIC cogd_model PRIVATE torch)
target_precompile_headers(cogd_dcd PRIVATE <torch/types.h> <torch/autograd.h>)

add_library(cogd_training
  training/answer_evidence.cc
  training/calibration.cc
  training/exercise_graphs.cc
  training/graph_prior.cc
  training/label_folds.cc
  training/label_inference.cc
  training/pipeline.cc)
target_link_libraries(cogd_training PUBLIC cogd_model cogd_dcd PRIVATE OpenMP::OpenMP_CXX)

add_executable(cogd-train train_main.cc)
target_link_libraries(cogd-train PRIVATE cogd_training)
