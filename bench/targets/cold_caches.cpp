#include "bench/targets/cold_caches.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/machine/jit_cache.h"
#include "model/compilers.h"
#include "support/strings.h"

namespace graphbench::runner {

ColdCaches::ColdCaches() {
  for (const Compiler& compiler : kCompilers) {
    for (const char* variable : compiler.cache_variables) {
      if (variable != nullptr)
        std::filesystem::create_directory(folders_[variable] = folder_.path() / variable);
    }
  }
}

void ColdCaches::give_to(Command& command) const {
  for (const auto& [variable, folder] : folders_) command.environment[variable] = folder;
  command.scratch.push_back(folder_.path());
}

std::map<std::string, double> ColdCaches::bytes() const {
  std::map<std::string, double> sizes;
  for (const auto& [variable, folder] : folders_)
    sizes[variable] = static_cast<double>(jit_cache_bytes(folder).value_or(0));
  return sizes;
}

std::set<std::string> ColdCaches::notes_on(
    const std::vector<trace::ProcessSummary>& processes) const {
  std::set<std::string> notes;
  for (const auto& [variable, folder] : folders_) {
    const std::string key = std::string(kSettingNote) + variable;
    if (std::ranges::any_of(processes, [&](const trace::ProcessSummary& process) {
          return process.driver_entered.wall != 0 &&
                 !value_in(process.notes, key).starts_with(folder_.path().string());
        }))
      notes.insert(fmt::format("the program sets {} itself, so --cold did not give it that cache",
                               variable));
  }
  return notes;
}

}  // namespace graphbench::runner
