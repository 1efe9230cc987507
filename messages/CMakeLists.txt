cogd_library(cogd_messages .
  SOURCES record_messages.cc response_messages.cc scale_messages.cc
  USES cogd_proto cogd_validation)
