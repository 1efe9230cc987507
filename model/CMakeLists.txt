find_package(OpenMP REQUIRED)

# Each library uses only those above it. Down to the gate, they are what the server and the command
# line need, and are free of LibTorch.
cogd_library(cogd_course course
  SOURCES concept_tree.cc data_set.cc merge_attempts.cc practice_or_exam.cc prerequisites.cc
  USES Eigen3::Eigen)
# Our loops are the parallel ones; Eigen's own threads would make sums depend on their number.
target_compile_definitions(cogd_course PUBLIC EIGEN_DONT_PARALLELIZE)

cogd_library(cogd_text text
  SOURCES features.cc near_duplicates.cc plain_text.cc tokens.cc
  USES cogd_course)

cogd_library(cogd_items items
  SOURCES family.cc kernels.cc logistic.cc step_chances.cc
  USES cogd_course)
set_source_files_properties(items/kernels.cc PROPERTIES
  COMPILE_OPTIONS "-ffast-math;-fopenmp-simd")

cogd_library(cogd_parameters parameters
  SOURCES anchors.cc corrector.cc earlier_term.cc expected_score.cc linking.cc model.cc new_tree.cc
          population.cc prior_model.cc privacy.cc reference.cc relabel.cc relevance.cc warm_start.cc
  USES cogd_items)
target_include_directories(cogd_parameters SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

cogd_library(cogd_student student
  SOURCES belief.cc correction.cc diagnosis.cc explanation.cc filter.cc group_summary.cc history.cc
          inverse.cc mastery.cc movement.cc observation.cc overall_score.cc posterior.cc
          predictions.cc readiness.cc repeats.cc stored_student.cc student.cc trail.cc tree_solver.cc
  USES cogd_parameters)

cogd_library(cogd_selection selection
  SOURCES blueprint.cc candidates.cc draw.cc information_gain.cc learning_merits.cc learning_plan.cc
          new_exercises.cc practice.cc score_gain.cc selection.cc stopping.cc
  USES cogd_student)

cogd_library(cogd_live live
  SOURCES live_accuracy.cc live_course.cc scale.cc
  USES cogd_selection)

cogd_library(cogd_labelling labelling
  SOURCES label_folds.cc review.cc suggestions.cc
  USES cogd_parameters)

cogd_library(cogd_checks checks
  SOURCES bias.cc exercise_flags.cc options.cc
  USES cogd_student)

cogd_library(cogd_recipe recipe
  SOURCES recipe.cc
  USES cogd_items)

cogd_library(cogd_format format
  SOURCES factor_analysis.cc model_bytes.cc trainer_bytes.cc upgrade.cc
  USES cogd_parameters cogd_recipe)
target_include_directories(cogd_format SYSTEM PRIVATE ${MSGPACK_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})

cogd_library(cogd_evaluation evaluation
  SOURCES course_in_memory.cc figures.cc fit_results.cc folds.cc forward_figures.cc live_replay.cc
          replay.cc simulated_bank.cc simulated_learners.cc simulation.cc
  USES cogd_live cogd_recipe)

cogd_library(cogd_gate gate
  SOURCES gate.cc holdout.cc notices.cc plain_irt.cc
  USES cogd_evaluation)

# All that includes LibTorch.
cogd_library(cogd_networks networks
  SOURCES baselines/dina.cc baselines/filling.cc baselines/irt.cc baselines/kancd.cc
          baselines/kscd.cc baselines/mirt.cc baselines/monotone_network.cc baselines/ncdm.cc
          baselines/parameters.cc baselines/pmf.cc baselines/train_baseline.cc dcd/batches.cc
          dcd/encoders.cc dcd/losses.cc dcd/train_dcd.cc tensor/adam.cc tensor/device.cc
          tensor/sparse_matrix.cc tracing/bkt.cc tracing/dkt.cc tracing/dkt_network.cc
          corrector/sequence_network.cc corrector/train_corrector.cc corrector/windows.cc
          encoder/bert.cc encoder/encode_texts.cc encoder/tuning.cc
  USES cogd_parameters cogd_recipe)
target_include_directories(cogd_networks SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(cogd_networks PRIVATE torch)
target_precompile_headers(cogd_networks PRIVATE <torch/types.h> <torch/autograd.h>)
set_target_properties(cogd_networks PROPERTIES UNITY_BUILD_BATCH_SIZE 9)

add_library(cogd-networks MODULE networks/module.cc)
target_link_libraries(cogd-networks PRIVATE cogd_networks)
set_target_properties(cogd-networks PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cogd INSTALL_RPATH $ORIGIN)
foreach(library course items parameters recipe networks)
  set_target_properties(cogd_${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(cogd_${library} PRIVATE -fno-semantic-interposition)
endforeach()

cogd_library(cogd_network_loader networks
  SOURCES load.cc
  USES cogd_parameters cogd_recipe ${CMAKE_DL_LIBS})

cogd_library(cogd_label_sources training/label_sources
  SOURCES answer_evidence.cc concept_source.cc confidence.cc content.cc content_sources.cc
          exercise_graphs.cc graph_prior.cc leaf_cosines.cc ridge.cc
          source_scores.cc weighing.cc
  USES cogd_labelling cogd_student cogd_text)

cogd_library(cogd_fit training/fit
  SOURCES bank_evidence.cc calibration.cc corrector_examples.cc cross_fit.cc exercise_priors.cc
          exercise_step.cc expectation.cc fit_bank.cc fit_dynamics.cc fit_rates.cc forms.cc
          neighbours.cc population_fit.cc practice_evidence.cc prerequisite_checks.cc styles.cc successions.cc
  USES cogd_label_sources cogd_network_loader)
set_source_files_properties(training/fit/fit_rates.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

cogd_library(cogd_training training
  SOURCES authors.cc carried_labels.cc comparison.cc corrector_training.cc exercise_faults.cc
          label_inference.cc pipeline.cc unanswered.cc
  USES cogd_fit)

foreach(library evaluation label_sources fit training)
  target_link_libraries(cogd_${library} PRIVATE OpenMP::OpenMP_CXX)
endforeach()

add_executable(cogd-train training/main.cc)
target_link_libraries(cogd-train PRIVATE cogd_format cogd_training)
add_dependencies(cogd-train cogd-networks)
