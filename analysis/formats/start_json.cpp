#include "analysis/formats/start_json.h"

#include <algorithm>
#include <cmath>

#include "support/clock.h"

namespace graphbench {

double in_seconds(double nanoseconds) {
  return std::round(nanoseconds) / kSecond;
}

double read_time(const JsonValue& value, std::int64_t unit) {
  const double time = value.number() * static_cast<double>(unit);
  if (time < 0 || time > 1e18) value.fail("is no time");
  return time;
}

OutputJson start_json(const StartAccount& account) {
  const auto detail_json = [](const StartDetail& each) {
    return OutputJson{
        {"name", each.name}, {"seconds", in_seconds(each.time)}, {"where", each.where}};
  };
  const auto part_json = [&](PartOfStart part) {
    constexpr std::size_t kMostDetails = 8;
    part.details.resize(std::min(part.details.size(), kMostDetails));
    return OutputJson{{"name", part.name},
                      {"seconds", in_seconds(part.time)},
                      {"details", list_of(part.details, detail_json)}};
  };
  return {{"seconds", in_seconds(account.total())},
          {"until", account.until},
          {"parts", list_of(account.parts, part_json)}};
}

StartAccount read_start(const JsonValue& start) {
  constexpr std::size_t kMostParts = 100;
  const std::optional<JsonValue> until = start.find("until");
  StartAccount account{until ? until->text() : kUntilFirstStep};
  const JsonValue parts = start.at("parts");
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const JsonValue each = parts.item(index);
    PartOfStart& part = account.parts.emplace_back(
        PartOfStart{each.at("name").text(), read_time(each.at("seconds"), kSecond)});
    if (std::ranges::count(account.parts, part.name, &PartOfStart::name) > 1 || index == kMostParts)
      each.fail("repeats a part, or is one too many");
    const std::optional<JsonValue> details = each.find("details");
    for (std::size_t place = 0; details && place < details->size(); ++place) {
      const JsonValue detail = details->item(place);
      part.details.push_back({detail.at("name").text(), read_time(detail.at("seconds"), kSecond),
                              detail.at("where").text()});
    }
  }
  return account;
}

}  // namespace graphbench
