#include "support/credential_syntax.h"

#include <algorithm>
#include <cctype>

#include "support/pattern.h"

namespace graphbench {
namespace {

constexpr std::string_view kEndOfValue = " \t\r\n'\"&;";

bool is_name_character(unsigned char each) {
  return std::isalnum(each) != 0 || each == '_' || each == '-' || each == '.';
}

std::string_view leading_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_name_character)};
}

/// Splits a name into lower-case words, so API_KEY_2, --api-key and apiKey all give "_api_key_".
std::string name_words(std::string_view name) {
  std::string words = "_";
  unsigned char before = '_';
  for (const unsigned char each : name) {
    const bool is_letter = std::isalpha(each) != 0;
    const bool ends_word = !is_letter || (std::isupper(each) != 0 && std::islower(before) != 0);
    if (ends_word && words.back() != '_') words += '_';
    if (is_letter) words += static_cast<char>(std::tolower(each));
    before = each;
  }
  return words.back() == '_' ? words : words + '_';
}

enum class NameKind {
  plain,
  /// The name has "token" before its last word, as many harmless flags of language models do.
  token_inside,
  /// The name suggests a credential, but may also hold a small number, as in --eos-token=2.
  likely,
  certain,
};

NameKind kind_of_name(std::string_view name) {
  constexpr std::size_t kLongest = 128;
  static const Pattern of_a_file("_(file|path|dir)_$");
  static const Pattern certain(
      "(password|passwd|passphrase|secrets?|credentials?|authorization)_|"
      "_(api|access|private|auth|license)_?(key|token)s?_");
  static const Pattern likely("(token|_key|_pass|_pwd|_auth|_cookie|_pat|_signature|_sig)_$");
  if (name.size() > kLongest || name == "PWD") return NameKind::plain;
  const std::string words = name_words(name);
  if (of_a_file.is_in(words)) return NameKind::plain;
  if (certain.is_in(words)) return NameKind::certain;
  if (likely.is_in(words)) return NameKind::likely;
  return words.find("_token_") != std::string::npos ? NameKind::token_inside : NameKind::plain;
}

/// The tokens that well-known services give out begin with a mark of their own.
bool has_form_of_token(std::string_view word) {
  constexpr std::size_t kShortest = 20;
  static const Pattern marked("^(hf_|gh[opsu]_|github_pat_|glpat-|sk-|nvapi-|xox[bp]-|AKIA|eyJ)");
  // A name such as hf_hub_download_with_retries has no long run of letters and digits.
  static const Pattern random_part("[[:alnum:]]{16}");
  return word.size() >= kShortest && marked.is_in(word.substr(0, kShortest)) &&
         random_part.is_in(word);
}

/// Returns the password of a URL, given the `rest` after "://". If an HTTP URL has a user and no
/// password, the user is taken to be a token.
std::string_view password_in_url(std::string_view scheme, std::string_view rest) {
  constexpr std::size_t kLongest = 8192;
  static const Pattern port("^[0-9]+/");
  rest = rest.substr(0, kLongest);
  rest = rest.substr(0, rest.find_first_of(" \t\r\n\""));
  const std::size_t colon = rest.find(':');
  // People leave "/" and "@" in a password unescaped.
  const std::size_t at = rest.substr(0, rest.find('/', rest.find('@'))).rfind('@');
  if (at == std::string_view::npos || rest.find('/') < std::min(colon, at)) return {};
  if (colon > at) return scheme.find("http") != std::string_view::npos ? rest.substr(0, at) : "";
  const std::string_view password = rest.substr(colon + 1, at - colon - 1);
  if (password.empty() || password == "x-oauth-basic") return rest.substr(0, colon);
  return port.is_in(password) ? "" : password;
}

/// Returns the word that precedes the token in an HTTP header, if `text` begins with one.
std::string_view scheme_at(std::string_view text) {
  for (const std::string_view scheme : {"Bearer ", "Basic ", "token "}) {
    if (text.starts_with(scheme)) return scheme;
  }
  return {};
}

/// Whether `rest`, which begins with a colon, is prose and not a value, as it is after the name in
/// "/etc/passwd: Permission denied".
bool goes_on_as_sentence(std::string_view rest) {
  static const Pattern two_words("^: [A-Za-z][a-z]* [A-Za-z]");
  return two_words.is_in(rest.substr(0, 32)) && scheme_at(rest.substr(2)).empty();
}

/// The value in `=VALUE` or `": "VALUE"` after a name, or in ` VALUE` after a flag.
std::string_view value_after(std::string_view name, std::string_view rest) {
  const auto skip = [&](std::string_view characters) {
    rest.remove_prefix(std::min(rest.find_first_not_of(characters), rest.size()));
  };
  skip("'\"");
  // Python prints sys.argv as ['--token', 'VALUE'], so a quote and a comma may follow a flag.
  const bool is_flag = name.starts_with('-');
  if (is_flag) skip(",");
  const bool has_space = rest.starts_with(' ');
  skip(" ");
  // The word after "key:" is seldom a secret.
  const bool is_field =
      rest.starts_with(':') && name != "key" && !is_flag && !goes_on_as_sentence(rest);
  if (rest.starts_with('=') || is_field) {
    const bool may_have_space = has_space || rest.starts_with(':');
    rest.remove_prefix(1);
    if (may_have_space) skip(" ");
  } else if (!is_flag || !has_space || rest.starts_with('-')) {
    return {};
  }
  if (rest.starts_with('\'') || rest.starts_with('"'))
    return rest.substr(1, rest.find_first_of(std::string{rest.front(), '\n'}, 1) - 1);
  rest.remove_prefix(scheme_at(rest).size());
  return rest.substr(0, rest.find_first_of(kEndOfValue));
}

}  // namespace

bool is_credential(std::string_view name, std::string_view value) {
  static const Pattern is_switch("^(0|1|[Tt]rue|TRUE|[Ff]alse|FALSE|[Nn]one|null|yes|no|on|off)$");
  static const Pattern small_number("^-?[0-9]{1,6}(\\.[0-9]+)?$");
  constexpr std::size_t kShortestToken = 8;
  const NameKind kind = kind_of_name(name);
  if (kind == NameKind::plain || value.empty() || is_switch.is_in(value)) return false;
  if (kind == NameKind::certain) return true;
  return !small_number.is_in(value) &&
         (kind == NameKind::likely || !name.starts_with('-') || value.size() >= kShortestToken);
}

std::vector<std::string_view> credentials_in_text(std::string_view text) {
  std::vector<std::string_view> found;
  while (!text.empty()) {
    const std::string_view name = leading_name(text);
    text.remove_prefix(std::max<std::size_t>(name.size(), 1));
    if (name.empty()) continue;
    std::string_view value;
    if (has_form_of_token(name)) {
      value = name;
    } else if (text.starts_with("://")) {
      value = password_in_url(name, text.substr(3));
    } else if (kind_of_name(name) != NameKind::plain) {
      value = value_after(name, text);
      if (!is_credential(name, value)) continue;
    }
    if (value.empty()) continue;
    found.push_back(value);
    text = {value.end(), text.end()};
  }
  return found;
}

std::string_view credential_in_word(std::string_view previous, std::string_view word) {
  // What follows a shell's -c is a script, in which a value ends at a space.
  static const Pattern before_script("^-[a-z]{0,4}c$");
  if (before_script.is_in(previous)) return {};
  const bool follows_flag = previous.starts_with('-') && leading_name(previous) == previous;
  if (follows_flag && !word.starts_with("--") && is_credential(previous, word)) return word;
  // One assignment may hold another, as --env=HF_TOKEN=x does.
  for (std::string_view name; !(name = leading_name(word)).empty();) {
    if (!word.substr(name.size()).starts_with('=')) break;
    word.remove_prefix(name.size() + 1);
    if (is_credential(name, word)) return word;
  }
  return {};
}

}  // namespace graphbench
