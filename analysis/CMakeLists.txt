add_library(graphbench_analysis STATIC
  answers.cpp failure_rate.cpp name_filter.cpp names.cpp reproduction.cpp result.cpp text.cpp xid.cpp
  compare/comparison.cpp compare/differences.cpp compare/outcomes.cpp compare/policy.cpp
  compare/statistics.cpp compare/times.cpp compare/warnings.cpp
  doctor/diagnosis.cpp doctor/evidence.cpp doctor/gpu_causes.cpp doctor/host_causes.cpp
  doctor/program_causes.cpp doctor/reading.cpp doctor/redaction.cpp doctor/startup_errors.cpp
  doctor/symptoms.cpp
  input/json_text.cpp input/report_parser.cpp input/run_folder.cpp input/run_reader.cpp
  input/text_file.cpp
  output/answers_text.cpp output/comparison_data.cpp output/comparison_text.cpp output/console.cpp
  output/csv.cpp output/doctor_json.cpp output/doctor_text.cpp output/json_writer.cpp output/lifecycle_text.cpp output/rows.cpp
  output/state_sheet.cpp output/summary.cpp output/table.cpp)
target_include_directories(graphbench_analysis SYSTEM PRIVATE ${GRAPHBENCH_BOOST_INCLUDE_DIR})
target_link_libraries(graphbench_analysis
  PUBLIC graphbench_support PRIVATE nlohmann_json::nlohmann_json)
