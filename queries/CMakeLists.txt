cogd_library(cogd_queries .
  SOURCES exams.cc exercise_checks.cc exercises.cc explanation.cc group_summary.cc history.cc
          predictions.cc prerequisites.cc proficiency.cc selection.cc training_record.cc
  USES cogd_checks cogd_labelling cogd_messages cogd_selection)
