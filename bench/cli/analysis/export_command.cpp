// graphbench export FILE --out=repro.cu
#include "analysis/export/reproducer.h"
#include "analysis/formats/output_guard.h"
#include "analysis/recording/graph_choice.h"
#include "analysis/recording/recording_file.h"
#include "bench/cli/parsing.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

int export_command(CLI::App& parser, const Arguments& arguments) {
  std::string file;
  std::string out;
  std::string number;
  parser.add_option("FILE", file, "A recording")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add_path_flag(parser, "--out", "FILE", "Where to write", out)->required();
  parser.add_option("--graph", number, "Its graph (the most used)")->type_name("N");
  if (!parse(parser, arguments)) return kExitGood;

  const OutputFile source = open_output(out, FileKind::other, {file});
  const Recording recording = read_recording(file);
  const Recording::Graph& graph = choose_one_graph(recording, number);
  source.finish(reproducer_source(recording, graph));
  std::cerr << fmt::format(
      "graphbench: wrote graph {}, of the recording's {}. To run it:\n"
      "  nvcc -O2 -arch=native -o repro {} && ./repro\n",
      graph.number, counted(recording.graphs.size(), "graph"), printable(shell_quoted(out)));
  return kExitGood;
}

const Subcommand export_subcommand(
    "export", "Writes a recorded graph as one CUDA file, which needs only nvcc.", export_command);

}  // namespace
}  // namespace graphbench::cli
