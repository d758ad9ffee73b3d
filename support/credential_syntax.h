#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Recognises credentials by what stands around them, or by their form.
namespace graphbench {

/// Whether a variable, flag or key of this name holds a credential when it has this value.
bool is_credential(std::string_view name, std::string_view value);

/// Returns the credentials in free text, such as a script or a program's output, as views into it.
std::vector<std::string_view> credentials_in_text(std::string_view text);

/// Returns the credential that ends one word of a command, as in --token=X, or in X after --token.
/// It may hold spaces. The result is empty if the word has none.
std::string_view credential_in_word(std::string_view previous, std::string_view word);

}  // namespace graphbench
