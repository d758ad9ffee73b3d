#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Recognises credentials by what stands around them, or by their form.
namespace graphbench {

/// Whether a variable, flag or key of this name holds a credential when it has this value.
bool is_credential(std::string_view name, std::string_view value);

/// Those in free text, such as a script or a program's output. They point into the text.
std::vector<std::string_view> credentials_in_text(std::string_view text);

/// The value that a word of a command gives to such a name, which may hold spaces. It is the end of
/// the word, and is empty if there is none.
std::string_view credential_in_word(std::string_view previous, std::string_view word);

}  // namespace graphbench
