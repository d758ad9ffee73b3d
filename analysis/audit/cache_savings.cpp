#include "analysis/audit/cache_savings.h"

#include <algorithm>

#include "model/compilers.h"

namespace graphbench::audit {

double compiling_time(const StartAccount& account, std::string_view compiler) {
  return account.find(StartPart::compiling).time_of(compiler);
}

std::vector<CacheSaving> cache_savings(const StartAccount& cold, const WarmStart& warm) {
  std::vector<CacheSaving> savings;
  // By compiler, the index of the saving that its figures go to. A compiler whose cache another one
  // fills shares that one's saving.
  std::map<std::string_view, std::size_t> counted_with;
  for (const Compiler& compiler : kCompilers) {
    const double when_cold = compiling_time(cold, compiler.name);
    if (when_cold <= cold.total() / 100 && !counted_with.contains(compiler.name)) continue;
    const auto [place, is_own] = counted_with.try_emplace(compiler.name, savings.size());
    if (is_own) savings.push_back({std::string(compiler.name)});
    counted_with.emplace(compiler.also_fills, place->second);
    CacheSaving& saving = savings[place->second];
    saving.saved += when_cold - compiling_time(warm.account, compiler.name);
    for (const char* variable : compiler.cache_variables) {
      const auto size = warm.cache_bytes.find(variable != nullptr ? variable : "");
      if (size == warm.cache_bytes.end() || size->second == 0) continue;
      saving.bytes += size->second;
      saving.variables += (saving.variables.empty() ? "" : " and ") + size->first;
    }
  }
  // If compiling fell though these folders stayed empty, the program has a cache of its own.
  std::erase_if(savings, [&](const CacheSaving& each) {
    return each.bytes == 0 && 2 * each.saved > compiling_time(cold, each.compiler);
  });
  // An empty cache saves nothing, and the difference is noise.
  for (CacheSaving& each : savings) each.saved = each.bytes > 0 ? std::max(each.saved, 0.0) : 0;
  std::ranges::stable_sort(savings, std::greater(), &CacheSaving::saved);
  return savings;
}

}  // namespace graphbench::audit
