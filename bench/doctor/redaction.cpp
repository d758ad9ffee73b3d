#include <algorithm>
#include <cctype>

#include "bench/doctor/doctor_output.h"
#include "support/pattern.h"

namespace graphbench::doctor {
namespace {

bool is_in_word(const std::string& text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

void replace_word(std::string& text, const std::string& word, const std::string& stand_in) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;) {
    const bool is_whole =
        (at == 0 || !is_in_word(text, at - 1)) && !is_in_word(text, at + word.size());
    if (is_whole) text.replace(at, word.size(), stand_in);
    at += is_whole ? stand_in.size() : 1;
  }
}

}  // namespace

std::string redacted(std::string text, const Context& names) {
  // In reverse order a name comes before its own beginning, as a domain name before the host's.
  std::for_each(names.rbegin(), names.rend(), [&](const auto& name) {
    if (!name.first.empty()) replace_word(text, name.first, name.second);
  });
  static const Pattern home("/home/[-._[:alnum:]]{1,64}");
  return home.replace_all(text, [](std::string_view) { return "/home/<user>"; });
}

Evidence redacted(Evidence evidence, const Context& names) {
  const auto clean = [&](std::string& text) { text = redacted(text, names); };
  const auto clean_all = [&](Context& facts) {
    for (auto& [key, value] : facts) clean(value);
  };
  for (std::string& argument : evidence.command) clean(argument);
  clean(evidence.cut_short);
  clean_all(evidence.machine.facts);
  clean_all(evidence.machine.unread);
  for (Context& gpu : evidence.machine.gpus) clean_all(gpu);
  for (OldXid& old : evidence.machine.old_xids) clean(old.xid.text);
  for (Start& start : evidence.starts) {
    clean_all(start.facts);
    for (Xid& xid : start.xids) clean(xid.text);
    for (ThreadView& thread : start.threads) clean(thread.name);
    if (!start.failure) continue;
    clean(start.failure->detail);
    clean(start.failure->output);
  }
  return evidence;
}

}  // namespace graphbench::doctor
