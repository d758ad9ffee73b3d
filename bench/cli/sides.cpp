#include "bench/cli/sides.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "support/errors.h"

namespace graphbench::cli {
namespace {

constexpr std::array<const char*, 2> kSideNames = {"a", "b"};

/// A side's own flags, on top of the ones given for both.
runner::Setup side_setup(runner::Setup setup, const std::string& flags, const std::string& side) {
  try {
    const auto parser = make_parser("graphbench ab", "");
    parser->set_help_flag();
    add_setup_flags(*parser, setup);
    add_tool_flags(*parser, setup);
    parse(*parser, split_words(flags));
    return runner::validated(setup);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", side, error.what()));
  }
}

std::string side_file(const std::string& given, const std::string& side) {
  if (given.empty()) return "";
  std::filesystem::path path = given;
  if (std::filesystem::is_directory(path)) return path / (side + ".json");
  return path.replace_filename(
      fmt::format("{}-{}{}", path.stem().string(), side, path.extension().string()));
}

}  // namespace

std::string time_for_name() {
  return fmt::format("{:%Y%m%d-%H%M%S}", fmt::gmtime(std::time(nullptr)));
}

void add_side_flags(CLI::App& parser, SideFlags& flags) {
  parser
      .add_option("--a", flags.sides[0],
                  "The base: any of --driver, --cupti, --env, --device, --worker")
      ->type_name("FLAGS");
  parser.add_option("--b", flags.sides[1], "The set-up to judge, likewise")->type_name("FLAGS");
  parser.add_flag("--no-turns", flags.takes_no_turns, "Never have both sides on the GPU at once");
}

std::vector<std::string> add_sides(Measurement& measurement, const MeasureFlags& measure,
                                   const SideFlags& flags) {
  Context facts = {
      {kInterleavedKey, fmt::format("{}-{:08x}", time_for_name(), std::random_device()())}};
  if (flags.budget > 0) facts[kFirstLookKey] = std::to_string(measure.schedule.rounds);

  std::vector<std::string> files;
  for (std::size_t index = 0; index < kSideNames.size(); ++index) {
    const std::string side = kSideNames.at(index);
    const runner::Setup setup = side_setup(measure.setup, flags.sides.at(index), side);
    std::vector<protocol::Row> rows = measurement.list_rows(setup);
    if (rows.empty()) return {};
    // Only one side could have it.
    std::erase_if(
        rows, [](const auto& row) { return row.isolation == protocol::Isolation::first_start; });
    if (rows.empty()) throw UsageError("ab cannot compare Init/FirstStart: a run has only one");

    files.push_back(side_file(runner::with_placeholders_filled(flags.file, setup), side));
    measurement.add_variant(fmt::format("side {}: ", side), setup, rows,
                            {.path = files.back(), .style = {measure.unit}});
    measurement.variants().back().recorder.add_facts(facts);
  }
  return files;
}

}  // namespace graphbench::cli
